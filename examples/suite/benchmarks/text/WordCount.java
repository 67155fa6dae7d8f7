package benchmarks.text;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/** Counts the words of a file among the suite's resources. */
public class WordCount {
  private String text;
  private Map<String, Integer> counts;

  public void setupText() throws IOException {
    text = new String(Files.readAllBytes(Paths.get("resources/words.txt")), StandardCharsets.UTF_8);
  }

  public void timeCount(int iterations) {
    for (int i = 0; i < iterations; i++) {
      counts = new HashMap<>();
      for (String word : text.split(" ")) {
        counts.put(word, counts.containsKey(word) ? counts.get(word) + 1 : 1);
      }
    }
  }

  public boolean verifyCount() {
    return counts.get("the") == 4;
  }

  public static void main(String[] arguments) throws IOException {
    WordCount count = new WordCount();
    count.setupText();
    long start = System.currentTimeMillis();
    count.timeCount(50000);
    System.out.println("benchmarks/text/WordCount: " + (System.currentTimeMillis() - start));
  }
}

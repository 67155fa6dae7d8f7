package benchmarks.algorithm;

import java.util.Arrays;
import java.util.Random;

/** Sorts the same shuffled numbers in two ways. */
public class Sorting {
  private int[] shuffled;
  private int[] sorted;

  public void setupNumbers() {
    shuffled = new int[400];
    Random random = new Random(1);
    for (int i = 0; i < shuffled.length; i++) {
      shuffled[i] = random.nextInt();
    }
  }

  private static void insertionSort(int[] numbers) {
    for (int next = 1; next < numbers.length; next++) {
      int number = numbers[next];
      int place = next;
      for (; place > 0 && numbers[place - 1] > number; place--) {
        numbers[place] = numbers[place - 1];
      }
      numbers[place] = number;
    }
  }

  public void timeInsertion(int iterations) {
    for (int i = 0; i < iterations; i++) {
      insertionSort(sorted = shuffled.clone());
    }
  }

  public void timeLibrary(int iterations) {
    for (int i = 0; i < iterations; i++) {
      Arrays.sort(sorted = shuffled.clone());
    }
  }

  public boolean verifyBothAgree() {
    timeInsertion(1);
    int[] byInsertion = sorted;
    timeLibrary(1);
    return Arrays.equals(byInsertion, sorted);
  }

  public static void main(String[] arguments) {
    Sorting sorting = new Sorting();
    sorting.setupNumbers();
    long start = System.currentTimeMillis();
    sorting.timeInsertion(3000);
    System.out.println("benchmarks/algorithm/Sorting: " + (System.currentTimeMillis() - start));
  }
}

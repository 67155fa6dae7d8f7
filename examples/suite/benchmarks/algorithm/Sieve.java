package benchmarks.algorithm;

/** Counts the primes below ten thousand. */
public class Sieve {
  private int primes;

  private static int count(int limit) {
    boolean[] composite = new boolean[limit];
    int found = 0;
    for (int number = 2; number < limit; number++) {
      if (!composite[number]) {
        found++;
        for (int multiple = 2 * number; multiple < limit; multiple += number) {
          composite[multiple] = true;
        }
      }
    }
    return found;
  }

  public void timeCount(int iterations) {
    for (int i = 0; i < iterations; i++) {
      primes = count(10000);
    }
  }

  public boolean verifyCount() {
    return primes == 1229;
  }

  public static void main(String[] arguments) {
    long start = System.currentTimeMillis();
    new Sieve().timeCount(3000);
    System.out.println("benchmarks/algorithm/Sieve: " + (System.currentTimeMillis() - start));
  }
}

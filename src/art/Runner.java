package rehone;

import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Runs benchmarks that follow art-testing's conventions, and speaks as its RunBench does.
 *
 * <pre>
 * --calibrate MILLISECONDS CLASS          prints CLASS:METHOD:COUNT...
 * [--noverify] CLASS:METHOD:COUNT...      prints the time of an iteration of each
 * --mapped                                prints this process's executable mappings
 * </pre>
 */
public final class Runner {
  private static final int MOST_CALIBRATION_COUNT = 1 << 22;

  private final Object benchmark;

  private Runner(String className) throws Exception {
    benchmark = Class.forName(className).getConstructor().newInstance();
    for (Method setup : methods("setup")) {
      setup.invoke(benchmark);
    }
  }

  /** Those that the class itself declares, by name. */
  private List<Method> methods(String prefix, Class<?>... parameters) {
    Map<String, Method> found = new TreeMap<>();
    for (Method method : benchmark.getClass().getDeclaredMethods()) {
      if (method.getName().startsWith(prefix)
          && java.util.Arrays.equals(method.getParameterTypes(), parameters)) {
        method.setAccessible(true);
        found.put(method.getName(), method);
      }
    }
    return new ArrayList<>(found.values());
  }

  /** A suite declares its own IterationsAnnotation, if it has one. */
  private static Object annotated(Method method, String member, Object otherwise) throws Exception {
    for (Annotation annotation : method.getAnnotations()) {
      if (annotation.annotationType().getSimpleName().equals("IterationsAnnotation")) {
        return annotation.annotationType().getMethod(member).invoke(annotation);
      }
    }
    return otherwise;
  }

  private long time(Method method, int count) throws Exception {
    long start = System.nanoTime();
    method.invoke(benchmark, count);
    return System.nanoTime() - start;
  }

  private int calibrate(Method method, long targetNanoseconds) throws Exception {
    int count = (Integer) annotated(method, "iterations", 0);
    if (count > 0) {
      return count;
    }
    long taken = 0;
    for (count = 1; taken < targetNanoseconds / 10 && count < MOST_CALIBRATION_COUNT; ) {
      count *= 2;
      taken = time(method, count);
    }
    return (int) Math.max(1.0, (double) targetNanoseconds * count / Math.max(taken, 1));
  }

  private void run(String name, int count) throws Exception {
    Method method = benchmark.getClass().getDeclaredMethod(name, int.class);
    method.setAccessible(true);
    if (!(Boolean) annotated(method, "noWarmup", false)) {
      time(method, Math.max(1, count / 10));
    }
    double each = (double) time(method, count) / count;
    String id = benchmark.getClass().getName().replace('.', '/') + "." + name.substring("time".length());
    System.out.println(String.format(Locale.ROOT, "%n%s: %.4f ns per iteration", id, each));
  }

  private boolean verify() throws Exception {
    boolean passed = true;
    for (Method check : methods("verify")) {
      if (Boolean.FALSE.equals(check.invoke(benchmark))) {
        System.err.println("ERROR: " + check.getName() + " failed.");
        passed = false;
      }
    }
    return passed;
  }

  private static void printMappings() throws Exception {
    try (BufferedReader maps = new BufferedReader(new FileReader("/proc/self/maps"))) {
      for (String line; (line = maps.readLine()) != null; ) {
        if (line.contains(" r-xp ")) {
          System.out.println(line);
        }
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    String last = arguments[arguments.length - 1];
    if (last.equals("--mapped")) {
      printMappings();
    } else if (arguments[0].equals("--calibrate")) {
      Runner runner = new Runner(last);
      StringBuilder specification = new StringBuilder(last);
      for (Method method : runner.methods("time", int.class)) {
        int count = runner.calibrate(method, Long.parseLong(arguments[1]) * 1000000);
        specification.append(':').append(method.getName()).append(':').append(count);
      }
      System.out.println("\n" + specification);
    } else {
      String[] parts = last.split(":");
      Runner runner = new Runner(parts[0]);
      for (int i = 1; i < parts.length; i += 2) {
        runner.run(parts[i], Integer.parseInt(parts[i + 1]));
      }
      System.exit(arguments[0].equals("--noverify") || runner.verify() ? 0 : 1);
    }
    // A benchmark may have left threads running.
    System.exit(0);
  }
}

package dev.squire.e2e.benchmark;

import dev.squire.Environment;
import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.TestJson;
import dev.squire.e2e.support.Tools;
import dev.squire.store.BulkDeleter;
import dev.squire.store.ObjectStore;
import dev.squire.store.RequestLimits;
import dev.squire.store.S3Settings;
import dev.squire.store.StoredObject;
import dev.squire.store.Stores;
import dev.squire.store.TableUri;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Runs each program that the benchmark compares, behind a {@link Meter}. */
final class Contenders {
  private Contenders() {}

  /** Timed as a whole process. */
  static Figures squire(Map<String, String> variables, Object... arguments) throws Exception {
    return measure(
        meter -> {
          Map<String, String> all = new HashMap<>(variables);
          all.put("AWS_ENDPOINT_URL", meter.endpoint());
          return Squire.start(all, arguments);
        },
        false);
  }

  /** Timed from opening the table, which leaves out the start of Python and of Lance. */
  static Figures pylanceCleanup(Place place, int keep) throws Exception {
    return measure(meter -> python("timed_cleanup.py", meter, place, String.valueOf(keep)), true);
  }

  /** Timed as a whole process. */
  static Figures pylance(Place place, String work) throws Exception {
    return measure(meter -> python("gigabyte.py", meter, place, work), false);
  }

  /** Lists the table and deletes what is known to go, four batches at a time, in this process. */
  static Figures floor(Place place, Set<String> doomed) throws IOException {
    Map<String, String> variables = new HashMap<>(Minio.get().variables());
    try (Meter meter = new Meter()) {
      variables.put("AWS_ENDPOINT_URL", meter.endpoint());
      try (ObjectStore store =
          Stores.open(
              TableUri.parse(place.uri()), S3Settings.from(variables), RequestLimits.PATIENT)) {
        long start = System.nanoTime();
        List<String> keys =
            store.list("").stream().map(StoredObject::key).filter(doomed::contains).toList();
        Environment.system()
            .limitedTo(4)
            .changeEach(
                BulkDeleter.batches(keys),
                batch -> {
                  store.delete(batch);
                  return batch;
                },
                (batch, deleted) -> {});
        return new Figures(secondsSince(start), meter.requests(), meter.bytesRead(), 0, "");
      }
    }
  }

  /** It is the interpreter that Squire gets too. */
  private static Child python(String script, Meter meter, Place place, String argument) {
    String path = Tools.ROOT.resolve("e2e/src/test/writers").resolve(script).toString();
    return Child.start(
        Tools.isolated(
            new ProcessBuilder(Squire.python(), path, options(meter), place.uri(), argument)));
  }

  private static String options(Meter meter) {
    Map<String, String> options = new HashMap<>(Minio.get().lanceOptions());
    options.put("aws_endpoint", meter.endpoint());
    return TestJson.write(options);
  }

  /**
   * @param timesItself whether the process prints the seconds that count
   */
  private static Figures measure(Function<Meter, Child> program, boolean timesItself)
      throws Exception {
    Minio.get();
    try (Meter meter = new Meter()) {
      long start = System.nanoTime();
      Child child = program.apply(meter);
      long peak = 0;
      // Seldom, since each look goes through /proc on the cores that the child needs.
      while (!child.process().waitFor(200, TimeUnit.MILLISECONDS)) {
        peak = Math.max(peak, child.peakBytes());
      }
      double seconds = secondsSince(start);
      String out = child.await(Duration.ZERO).succeeded().out();
      return new Figures(
          timesItself ? Double.parseDouble(out) : seconds,
          meter.requests(),
          meter.bytesRead(),
          peak,
          "");
    }
  }

  private static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}

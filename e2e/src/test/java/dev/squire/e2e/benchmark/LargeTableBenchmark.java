package dev.squire.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.lance.Table;
import dev.squire.store.RequestLimits;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * Measures Squire on a table of 100,000 versions and a million other files, or of {@code
 * -Dversions}. It asserts nothing about speed, and {@code mvn verify} does not run it.
 */
class LargeTableBenchmark {
  private static final int VERSIONS = Integer.getInteger("versions", 100_000);
  private static final Map<String, String> WORKER =
      Map.of("SQUIRE_JAVA_OPTS", System.getProperty("javaOptions", "-XX:MaxRAM=512m"));

  @Test
  void listing() throws Exception {
    try (SyntheticBucket bucket = new SyntheticBucket();
        Table table =
            Table.open(
                TableUri.parse(SyntheticBucket.TABLE), bucket.variables(), RequestLimits.PATIENT)) {
      new SyntheticTable(bucket::put).churn(VERSIONS, 9, 27);
      System.out.printf("%,d objects behind 20 ms%n", 11 * VERSIONS);
      bucket.counted(timed(() -> table.list("_transactions/"))); // Warms the JVM up.

      Figures sequence = bucket.counted(timed(() -> table.store().list("")));
      Figures pieces = bucket.counted(timed(() -> table.list("")));
      Map<String, String> variables = new HashMap<>(WORKER);
      variables.putAll(bucket.variables());
      Figures sweep =
          bucket.counted(squire(variables, "cleanup", SyntheticBucket.TABLE, "--dry-run"));

      assertThat(pieces.outcome()).isEqualTo(sequence.outcome()).startsWith(11 * VERSIONS + " ");
      System.out.println(sequence.line("in sequence"));
      System.out.println(pieces.line("in pieces"));
      System.out.println(sweep.line("dry run"));
      System.out.printf(
          "  The listing is %.1f times as fast (target: 4). A whole dry run is %.1f times%n",
          sequence.seconds() / pieces.seconds(), sequence.seconds() / sweep.seconds());
    }
  }

  @Test
  void aMillionFiles() throws Exception {
    double[] secondsPerVersion = new double[2];
    for (int size = 0; size < 2; size++) {
      int versions = size == 0 ? VERSIONS / 10 : VERSIONS;
      Place place = Place.onDisk();
      new SyntheticTable((key, content) -> write(place.path(), key, content))
          .churn(versions, 9, 27);
      System.out.printf("%,d versions and %,d other files%n", versions, 10 * versions);
      System.out.println(squire(WORKER, "verify", place).line("verify"));
      System.out.println(squire(WORKER, "files", place).line("files"));
      System.out.println(
          squire(WORKER, "files", place, "--keep-within=0s", "--keep-last=1", "-o", "json")
              .line("files, JSON"));
      for (int keep : List.of(versions - 100, versions - 200, 1)) {
        Figures figures = squire(WORKER, "cleanup", place, Squire.AT_ONCE, "--keep-last=" + keep);
        System.out.println(figures.line("keep " + keep));
        secondsPerVersion[size] = figures.seconds() / versions;
      }
      assertThat(place.lanceObjects()).hasSize(27 + 2);
    }
    System.out.printf(
        "  Keeping only the head of ten times the versions takes %.2f times as long for each (target: 1). Memory's target is 512 MiB%n",
        secondsPerVersion[1] / secondsPerVersion[0]);
  }

  private static Figures timed(Supplier<List<StoredObject>> listing) {
    long start = System.nanoTime();
    List<StoredObject> objects = listing.get();
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Figures(
        seconds, 0, 0, 0, "%d objects, hash %x".formatted(objects.size(), objects.hashCode()));
  }

  private static Figures squire(Map<String, String> variables, Object... arguments)
      throws InterruptedException {
    long start = System.nanoTime();
    Child child = Squire.start(variables, arguments);
    long peak = 0;
    while (!child.process().waitFor(20, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, child.peakBytes());
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    child.await(Duration.ZERO).succeeded();
    return new Figures(seconds, 0, 0, peak, "");
  }

  /** All but the manifests are holes, which have the right size and take no room. */
  private static void write(Path table, String key, byte[] content) {
    Path path = table.resolve(key);
    try {
      if (!Files.isDirectory(path.getParent())) {
        Files.createDirectories(path.getParent());
      }
      try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
        if (key.startsWith("_versions/")) {
          file.write(content);
        } else {
          file.setLength(content.length);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

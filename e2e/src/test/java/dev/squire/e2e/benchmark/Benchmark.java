package dev.squire.e2e.benchmark;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.Progress;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.lance.ManifestScan;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import dev.squire.lance.internal.Wire;
import dev.squire.retention.KeepPolicy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * Measures Squire against Lance, a row of docs/reference/performance.md for each method. It asserts
 * that they do the same work, and nothing about speed. {@code mvn verify} does not run it.
 */
class Benchmark {
  private interface Work {
    Figures on(Place copy) throws Exception;
  }

  private record Pair(Figures squire, Figures other) {}

  private record Comparison(Figures squire, Figures floor, Figures lance) {
    double timesFloor() {
      return squire.seconds() / floor.seconds();
    }

    double fewerRequests() {
      return (double) lance.requests() / squire.requests();
    }
  }

  private static final int ROUNDS = Integer.getInteger("rounds", 3);
  private static final int VERSIONS = Integer.getInteger("versions", 10_000);

  @Test
  void headOf2460() throws Exception {
    compareCleanups("headOf2460", "2460-appends", smallCommits(2460), 1);
  }

  @Test
  void headOf10000() throws Exception {
    Comparison measured =
        compareCleanups("headOf" + VERSIONS, VERSIONS + "-appends", smallCommits(VERSIONS), 1);
    printTarget("times the floor's time", measured.timesFloor(), "at most", 1.25);
  }

  @Test
  void nothingHasExpired() throws Exception {
    compareCleanups("nothingHasExpired", "2460-appends", smallCommits(2460), 2462);
  }

  /** A compaction is two commits, so each 98 appends and a compaction are 100 versions. */
  @Test
  void hourly() throws Exception {
    Shelf.Recipe anHourAfterACleanup =
        place -> {
          SyntheticTable table = new SyntheticTable(Shelf.uploader(place));
          table.append(98).compact().append(98).compact().append(VERSIONS - 100);
          Squire.launch(Map.of(), "cleanup", place, Squire.AT_ONCE, "--keep-last=" + VERSIONS)
              .succeeded();
          table.append(98).compact();
        };
    // The table holds a cache, which counts only under the rules that it was written by.
    String table = "hourly-%d-%x".formatted(VERSIONS, ManifestScan.RULES.hashCode());
    Comparison measured =
        compareCleanups("hourly" + VERSIONS, table, anHourAfterACleanup, VERSIONS);
    printTarget("times the floor's time", measured.timesFloor(), "at most", 1.5);
    printTarget("MB read", measured.squire().bytesRead() / 1e6, "at most", 25);
    printTarget("times fewer requests than Lance", measured.fewerRequests(), "at least", 100);
  }

  /** Only names, times and the contents of data files differ. */
  @Test
  void theSyntheticTableIsLaidOutAsLanceWouldWriteIt() throws Exception {
    Place real = Lance.NEWEST.create(Place.onDisk(), 1).place();
    Lance.NEWEST.at(real).append(0, 1).append(0, 1).compact().append(0, 1);
    Place synthetic = Place.onDisk();
    new SyntheticTable((key, content) -> write(synthetic.path().resolve(key), content))
        .append(3)
        .compact()
        .append(1);

    assertThat(synthetic.versions()).isEqualTo(real.versions());
    for (long version : real.versions()) {
      assertThat(layout(synthetic, version)).isEqualTo(layout(real, version));
    }
  }

  private static List<Object> layout(Place place, long version) throws IOException {
    Wire.Manifest manifest = Disk.readManifest(place, version);
    Path transaction = place.path().resolve("_transactions/" + manifest.getTransactionFile());
    LanceData lance = Lance.NEWEST.at(place).atVersion(version);
    return List.of(
        Files.size(Disk.manifest(place, version)) - manifest.getSerializedSize(),
        Files.size(transaction),
        manifest.toBuilder()
            .clearTimestamp()
            .build()
            .toString()
            .replaceAll("[0-9a-f-]{36,}|file_(metadata_)?size_bytes: \\d+", ""),
        lance.ask("operation", Map.of()),
        lance.read().size());
  }

  @Test
  void compaction() throws Exception {
    Row row =
        new Row(
            "compaction",
            () -> Shelf.copyOf("gigabyte", copy -> Contenders.pylance(copy, "create")),
            copy ->
                copy.with(
                        table ->
                            table
                                .read(table.history().head(VersionId.MAIN).orElseThrow())
                                .fragments()
                                .stream()
                                .map(f -> f.liveRows())
                                .toList())
                    .toString());
    Pair measured =
        row.inTurns(
            copy -> Contenders.squire(Map.of(), "compact", copy),
            "pylance",
            copy -> Contenders.pylance(copy, "compact"));
    Figures squire = measured.squire();
    Figures lance = measured.other();

    assertThat(squire.outcome()).isEqualTo(lance.outcome()).isEqualTo("[1000000]");
    printTarget("times pylance's time", squire.seconds() / lance.seconds(), "at most", 1.15);
    printTarget(
        "MiB beyond pylance's", (squire.peakBytes() - lance.peakBytes()) / 0x1p20, "at most", 256);
  }

  @Test
  void startUp() throws Exception {
    Place small = Lance.V13.create(Place.onDisk(), 10).appendOneByOne(10, 9).place();
    System.out.println("startUp");
    System.out.println(median(9, () -> Contenders.squire(Map.of(), "--help")).line("--help"));
    System.out.println(
        median(9, () -> Contenders.squire(Map.of(), "versions", small)).line("versions"));
  }

  private static Shelf.Recipe smallCommits(int commits) {
    return place -> new SyntheticTable(Shelf.uploader(place)).append(commits).compact();
  }

  private static Comparison compareCleanups(
      String name, String table, Shelf.Recipe recipe, int keep) throws Exception {
    Row row = new Row(name, () -> Shelf.copyOf(table, recipe), Benchmark::survivors);
    // From a copy of its own, or the store would have just listed the floor's.
    Place spare = Shelf.copyOf(table, recipe);
    Set<String> doomed = doomed(spare, keep);
    Shelf.discard(spare);
    Pair pair =
        row.inTurns(
            copy ->
                Contenders.squire(Map.of(), "cleanup", copy, Squire.AT_ONCE, "--keep-last=" + keep),
            "floor",
            copy -> Contenders.floor(copy, doomed));
    Figures squire = pair.squire();
    Figures floor = pair.other();
    Figures lance =
        Shelf.figures(
            name, "pylance", () -> row.once(copy -> Contenders.pylanceCleanup(copy, keep)));
    System.out.println(lance.line("pylance"));

    assertThat(List.of(floor, lance)).extracting(Figures::outcome).containsOnly(squire.outcome());
    Comparison measured = new Comparison(squire, floor, lance);
    System.out.printf(
        "  Against pylance: %.1f times as fast, 1/%.0f of its requests, 1/%.0f of its bytes. %.2f times the floor%n",
        lance.seconds() / squire.seconds(),
        measured.fewerRequests(),
        (double) lance.bytesRead() / squire.bytesRead(),
        measured.timesFloor());
    return measured;
  }

  private static void printTarget(String what, double figure, String bound, double target) {
    System.out.printf(
        "  %.2f %s; the target is %s %.2f, and this is %.2f of it%n",
        figure, what, bound, target, figure / target);
  }

  private static Set<String> doomed(Place place, int keep) {
    CleanupPolicy policy =
        new CleanupPolicy(
            KeepPolicy.of(Duration.ZERO, keep), Duration.ofDays(7), Duration.ZERO, true, Set.of());
    return place
        .with(table -> new Cleanup(table, policy, Progress.NONE).preview().removedObjects())
        .stream()
        .map(TableFile::key)
        .collect(toSet());
  }

  private static String survivors(Place copy) {
    SortedMap<String, Long> objects = copy.lanceObjects();
    return "%d objects, hash %x".formatted(objects.size(), objects.hashCode());
  }

  private static Figures median(int rounds, Callable<Figures> measure) throws Exception {
    List<Figures> all = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      all.add(measure.call());
    }
    return median(all);
  }

  private static Figures median(List<Figures> all) {
    return all.stream()
        .sorted(Comparator.comparingDouble(Figures::seconds))
        .toList()
        .get(all.size() / 2);
  }

  private static void write(Path path, byte[] content) {
    try {
      if (!Files.isDirectory(path.getParent())) {
        Files.createDirectories(path.getParent());
      }
      Files.write(path, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Has contenders work on fresh copies of one table. */
  private record Row(String name, Callable<Place> copies, Function<Place, String> outcome) {
    Row {
      System.out.println(name);
    }

    /** In turns, since a machine's speed drifts by more than the two may differ. */
    Pair inTurns(Work squire, String otherName, Work other) throws Exception {
      List<Figures> ours = new ArrayList<>();
      List<Figures> theirs = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        ours.add(once(squire));
        theirs.add(once(other));
        System.out.printf(
            "  round %d: %.2f s against %.2f s%n",
            round + 1, ours.get(round).seconds(), theirs.get(round).seconds());
      }
      Pair medians = new Pair(median(ours), median(theirs));
      System.out.println(medians.squire().line("squire"));
      System.out.println(medians.other().line(otherName));
      return medians;
    }

    Figures once(Work work) throws Exception {
      Place copy = copies.call();
      Figures figures = work.on(copy).endingIn(outcome.apply(copy));
      Shelf.discard(copy);
      return figures;
    }
  }
}

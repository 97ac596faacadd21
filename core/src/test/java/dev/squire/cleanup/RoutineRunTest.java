package dev.squire.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.cleanup.plan.FullSweepRecord;
import dev.squire.cleanup.plan.RoutineLimits;
import dev.squire.cleanup.plan.Sweep;
import dev.squire.cleanup.window.Removal;
import dev.squire.cleanup.window.RemovalRecord;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.MemoryStore;
import dev.squire.fake.ScriptedTable;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.report.FileTotals;
import dev.squire.retention.KeepPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cleanups between two full sweeps. */
class RoutineRunTest {
  private static final RoutineLimits ANY_TABLE = new RoutineLimits(0, 1000, 1000);
  private static final CleanupPolicy POLICY = ScriptedTable.POLICY;
  private static final CleanupPolicy FULL = POLICY.withFullSweepInterval(Duration.ZERO);
  private static final Duration TWO_HOURS = Duration.ofHours(2);

  private ScriptedTable scripted = new ScriptedTable();
  private FakeLance lance = scripted.lance;
  private FakeBucket bucket = scripted.bucket;
  private RoutineLimits limits = ANY_TABLE;

  @Test
  void itsRequestsDoNotGrowWithTheTable() {
    List<String> small = requestsAfterTenCommits(1500);
    List<String> large = requestsAfterTenCommits(15_000);

    assertThat(large).hasSameSizeAs(small);
    assertThat(large)
        .filteredOn(request -> request.startsWith("LIST"))
        .allMatch(
            request -> request.matches("LIST (_squire/.*|_refs/.*|_versions/|_indices/|tree/)"));
  }

  private List<String> requestsAfterTenCommits(int files) {
    startOver();
    limits = RoutineLimits.DEFAULT;
    List<Part> lasting = Stream.generate(this::file).limit(files).toList();
    commit(lasting, file());
    assertThat(run(POLICY).routine()).isFalse();
    Stream.generate(this::file).limit(10).forEach(part -> commit(lasting, part));
    bucket.advance(TWO_HOURS);

    assertThat(run(POLICY).removedFiles()).hasSize(20);
    return scripted.requests;
  }

  @Test
  void filesThatTheLastFullSweepSawAsOldVersionsCostNoRequest() {
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      parts.add(lance.write(Part.Kind.DATA, "main"));
      lance.commitNext("main", parts);
    }
    Version compacted = lance.overwrite();
    run(keeping(50).withFullSweepInterval(Duration.ZERO));
    bucket.advance(TWO_HOURS);
    run(keeping(50).withFullSweepInterval(Duration.ZERO));

    CleanupReport report = run(POLICY);

    assertThat(report.routine()).isTrue();
    assertThat(report.removedFiles()).hasSize(50 * 2 + 49);
    assertThat(scripted.requests)
        .filteredOn(
            request -> request.matches("(STAT|LIST) (data|_transactions)/.*|READ .*manifest"))
        .containsExactly(
            "READ " + compacted.key(), "STAT " + compacted.parts().get(0).keys().get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT0S", "PT3H"})
  void itRemovesAndReportsWhatAFullSweepWould(Duration window) {
    int routine = 0;
    for (int seed = 0; seed < 20; seed++) {
      startOver();
      RandomGenerator random = new SplittableRandom(seed);
      limits = new RoutineLimits(0, 1000, seed % 2 == 0 ? 3 : 1000);
      lance.declareBlobColumn();
      lance.commitNext("main", List.of(file()));
      List<String> branches = new ArrayList<>(List.of("main"));
      for (int round = 0; round < 10; round++) {
        for (int step = random.nextInt(10); step >= 0; step--) {
          change(branches, random);
        }
        bucket.advance(Duration.ofMinutes(random.nextInt(200)));
        Duration settle = Duration.ofSeconds(seed % 3 == 0 ? 1200 : 30);
        CleanupPolicy policy = policy(1 + random.nextInt(6), settle).withUndoWindow(window);
        CleanupReport full = cleanup(policy.withFullSweepInterval(Duration.ZERO)).preview();
        CleanupReport dry = cleanup(policy).preview();
        CleanupReport report = run(policy);

        routine += report.routine() ? 1 : 0;
        for (CleanupReport each : List.of(dry, report)) {
          assertThat(keys(each.removedObjects()))
              .as("seed %d", seed)
              .isEqualTo(keys(full.removedObjects()));
          assertThat(FileTotals.of(each.removedObjects()))
              .isEqualTo(FileTotals.of(full.removedObjects()));
          assertThat(keys(each.deferredFiles())).isEqualTo(keys(full.deferredFiles()));
        }
        assertThat(dry.waiting()).isEqualTo(full.waiting());
        assertThat(lance.versions()).allMatch(lance::isWhole);
      }
    }
    assertThat(routine).isGreaterThan(160);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DATA", "DELETION", "INDEX"})
  void theLastWholeVersionStays(Part.Kind lostKind) {
    lance.overwrite();
    run(POLICY);
    Version whole = lance.overwrite();
    Part lost = lance.write(lostKind, "main");
    commit(List.of(), lost);
    commit(List.of(lost), file());
    lost.keys().forEach(bucket::delete);
    bucket.advance(TWO_HOURS);

    assertRefusedAsIncomplete(keeping(2));
    assertRefusedAsIncomplete(POLICY);
    assertThat(lance.isWhole(whole)).isTrue();
  }

  @Test
  void theRecordIsNoProofThatAFileIsStillThere() {
    Version whole = lance.overwrite();
    Version broken = lance.overwrite();
    Version head = lance.overwrite();
    run(POLICY);
    Stream.of(broken, head).forEach(version -> bucket.delete(version.parts().get(0).keys().get(0)));
    bucket.advance(TWO_HOURS);

    assertRefusedAsIncomplete(keeping(2));
    assertThat(lance.isWhole(whole)).isTrue();
  }

  /** Once the window has ended, nothing could bring it back. */
  @Test
  void theLastWholeVersionDoesNotEnterTheUndoWindow() {
    Version whole = lance.overwrite();
    run(POLICY);
    bucket.delete(lance.overwrite().parts().get(0).keys().get(0));
    bucket.advance(TWO_HOURS);

    assertRefusedAsIncomplete(POLICY.withUndoWindow(Duration.ofHours(1)));
    assertThat(bucket.has(whole.key())).isTrue();
  }

  @Test
  void theLastWholeVersionStaysInTheUndoWindow() {
    Version whole = lance.overwrite();
    Version head = lance.overwrite();
    bucket.advance(TWO_HOURS);
    run(POLICY.withUndoWindow(Duration.ofHours(1)));
    bucket.delete(head.parts().get(0).keys().get(0));
    bucket.advance(TWO_HOURS);

    assertRefusedAsIncomplete(POLICY);
    assertThat(whole.needs()).allMatch(bucket::has);
  }

  @Test
  void anUndoWindowCountsTheSidecarsAndIndexesThatTheHeadHasToo() {
    List<Part> shared =
        List.of(lance.write(Part.Kind.DATA, "main"), lance.write(Part.Kind.INDEX, "main"));
    commit(shared, file());
    run(POLICY);
    commit(shared, file());
    bucket.advance(TWO_HOURS);

    assertThat(run(POLICY.withUndoWindow(TWO_HOURS)).routine()).isTrue();

    Removal removal = Removal.ofRecord(bucket.keys(Sweep.DIRECTORY).get(0)).orElseThrow();
    assertThat(
            RemovalRecord.read(new Ledger(scripted.table), removal)
                .orElseThrow()
                .fileCounts()
                .keySet())
        .extracting(unit -> unit.substring(0, unit.indexOf('/')))
        .containsExactly("_indices", "_transactions", "data");
  }

  @Test
  void aFileThatWaitsInTheUndoWindowIsLookedUpOnce() {
    lance.overwrite();
    run(POLICY);
    scripted.oldVersions(3);
    run(POLICY.withUndoWindow(TWO_HOURS));

    assertThat(run(POLICY.withUndoWindow(TWO_HOURS)).waiting().versions()).isEqualTo(3);
    assertThat(scripted.requests).noneMatch(request -> request.contains("data/"));
  }

  @Test
  void aFileThatIsWrittenAgainWhileItsSweepIsPendingStays() {
    CleanupPolicy slow = policy(1, Duration.ofMinutes(20));
    List<String> old = lance.overwrite().parts().get(0).keys();
    lance.overwrite();
    run(slow);
    bucket.advance(TWO_HOURS);
    run(slow);
    bucket.put(old.get(0), "a write in flight");
    bucket.advance(TWO_HOURS);

    assertThat(run(slow).routine()).isTrue();
    assertThat(old).filteredOn(bucket::has).containsExactly(old.get(0));
  }

  @Test
  void itFinishesARunThatFailedAndCountsEachFileOnce() {
    Version old = scripted.oldVersions(2).get(0);
    run(keeping(2));
    scripted.failOn(MemoryStore.Verb.DELETE, "_versions/");
    assertThatThrownBy(() -> run(POLICY)).hasMessageContaining("Injected");
    assertThat(bucket.keys(Sweep.DIRECTORY)).hasSize(1);

    CleanupReport report = run(POLICY);

    assertThat(report.routine()).isTrue();
    assertThat(keys(report.removedFiles())).containsExactlyElementsOf(old.needs());
  }

  @Test
  void orphansAreLeftToTwoFullSweeps() {
    List<String> orphans =
        List.of(file().keys().get(0), lance.write(Part.Kind.INDEX, "main").keys().get(0));
    lance.overwrite();
    bucket.advance(Duration.ofDays(8));
    CleanupPolicy weekly = POLICY.withFullSweepInterval(Duration.ofDays(7));
    run(weekly);
    byte[] noted = bucket.content("_squire/orphans.json");
    scripted.oldVersions(1);
    bucket.advance(Duration.ofDays(2));

    assertThat(run(weekly).removedVersions()).hasSize(1);
    assertThat(orphans).allMatch(bucket::has);
    assertThat(bucket.content("_squire/orphans.json")).isEqualTo(noted);

    bucket.advance(Duration.ofDays(5));
    assertThat(keys(run(weekly).removedFiles())).containsExactlyInAnyOrderElementsOf(orphans);
  }

  @Test
  void aDailyCleanupThatComesALittleEarlyIsStillAFullSweep() {
    lance.overwrite();
    run(POLICY);
    bucket.advance(Duration.ofHours(21));
    assertThat(run(POLICY).routine()).isTrue();
    bucket.advance(TWO_HOURS);
    assertThat(run(POLICY).routine()).isFalse();
    assertThat(run(POLICY).routine()).isTrue();
    assertThat(run(FULL).routine()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"lost", "empty", "cut", "flipped", "foreign", "unreadable", "future"})
  void withARecordInDoubtTheRunIsAFullSweep(String state) {
    scripted.oldVersions(3);
    run(keeping(3));
    assertThat(cleanup(POLICY).preview().routine()).isTrue();
    byte[] record = bucket.content(FullSweepRecord.KEY);
    switch (state) {
      case "lost" -> bucket.delete(FullSweepRecord.KEY);
      case "empty" -> bucket.put(FullSweepRecord.KEY, "");
      case "cut" -> bucket.put(FullSweepRecord.KEY, Arrays.copyOf(record, record.length - 1));
      case "flipped" -> {
        record[record.length - 6] ^= 1;
        bucket.put(FullSweepRecord.KEY, record);
      }
      case "foreign" ->
          bucket.put(Ledger.IDENTITY, "{\"format\":1,\"table\":\"0123456789abcdef\"}");
      case "unreadable" -> scripted.failOn(MemoryStore.Verb.READ, FullSweepRecord.KEY);
      default -> scripted.skew = Duration.ofDays(-2);
    }

    assertThat(run(POLICY).routine()).isFalse();
  }

  @Test
  void aRecordThatCannotBeWrittenFailsNoCleanup() {
    scripted.oldVersions(2);
    scripted.failOn(MemoryStore.Verb.PUT, FullSweepRecord.KEY);

    assertThat(run(POLICY).warnings())
        .singleElement()
        .asString()
        .contains("full sweep", "Injected");
  }

  @Test
  void whereListingIsCheaperItListsAndReadsNoManifestTwice() {
    limits = new RoutineLimits(0, 15, 1000);
    lance.overwrite();
    run(POLICY);
    scripted.oldVersions(10);

    CleanupReport report = run(POLICY);

    assertThat(report.routine()).isFalse();
    assertThat(report.removedFiles()).hasSize(30);
    assertThat(scripted.requests)
        .filteredOn(request -> request.matches("READ .*manifest"))
        .doesNotHaveDuplicates();
  }

  @Test
  void aTableThatHasBecomeSmallKeepsNoRecord() {
    limits = new RoutineLimits(10, 1000, 1000);
    scripted.oldVersions(10);
    run(keeping(10));
    assertThat(bucket.has(FullSweepRecord.KEY)).isTrue();

    run(FULL);

    assertThat(bucket.has(FullSweepRecord.KEY)).isFalse();
  }

  @Test
  void whatMustSeeEveryFileListsThem() {
    scripted.oldVersions(3);
    long total = cleanup(POLICY).accountBytes().liveBytes();
    run(keeping(3));

    assertThat(cleanup(POLICY).accountBytes().liveBytes()).isEqualTo(total);
    assertThat(cleanup(POLICY).measureAndRun(true).before()).isNull();
    assertThat(cleanup(FULL).measureAndRun(true).before().liveBytes()).isEqualTo(total);
    assertThat(
            new Cleanup(scripted.table, POLICY, version -> true, Progress.NONE).preview().routine())
        .as("an erasure's")
        .isFalse();
  }

  private void assertRefusedAsIncomplete(CleanupPolicy policy) {
    assertThatThrownBy(() -> run(policy))
        .isInstanceOfSatisfying(
            RefusedException.class, e -> assertThat(e.reason()).isEqualTo("HeadIncomplete"));
  }

  private void change(List<String> branches, RandomGenerator random) {
    String branch = branches.get(random.nextInt(branches.size()));
    List<Version> chain = lance.versions(branch);
    Version some = chain.get(random.nextInt(chain.size()));
    switch (random.nextInt(16)) {
      case 0 -> lance.commitNext(branch, some.parts());
      case 1 -> lance.tag("t" + random.nextInt(2), some.id());
      case 2 -> {
        String fork = "b" + branches.size();
        lance.commit(new VersionId(fork, some.id().number()), some.parts());
        lance.record(fork, some.id());
        branches.add(fork);
      }
      default -> {
        List<Part> parts = new ArrayList<>(lance.head(branch).parts());
        parts.removeIf(part -> random.nextInt(4) == 0);
        parts.add(lance.write(List.of(Part.Kind.values()).get(random.nextInt(4)), branch));
        lance.commitNext(branch, parts);
      }
    }
    bucket.advance(Duration.ofMinutes(2));
  }

  private void startOver() {
    scripted = new ScriptedTable();
    lance = scripted.lance;
    bucket = scripted.bucket;
  }

  /** A data file without sidecars. */
  private Part file() {
    return lance.write(Part.Kind.OVERLAY, "main");
  }

  private void commit(List<Part> kept, Part added) {
    lance.commitNext("main", Stream.concat(kept.stream(), Stream.of(added)).toList());
  }

  private CleanupReport run(CleanupPolicy policy) {
    scripted.requests.clear();
    return cleanup(policy).run();
  }

  private Cleanup cleanup(CleanupPolicy policy) {
    return new Cleanup(scripted.table, policy, limits, Progress.NONE);
  }

  private static CleanupPolicy keeping(int last) {
    return policy(last, POLICY.settle());
  }

  private static CleanupPolicy policy(int last, Duration settle) {
    return new CleanupPolicy(
        KeepPolicy.of(Duration.ofHours(1), last), POLICY.orphanAge(), settle, false, Set.of());
  }

  private static List<String> keys(List<TableFile> files) {
    return files.stream().map(TableFile::key).sorted().toList();
  }
}

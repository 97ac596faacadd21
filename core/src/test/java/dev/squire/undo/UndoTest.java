package dev.squire.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.Time;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.cleanup.CleanupPrecheck;
import dev.squire.cleanup.CleanupReport;
import dev.squire.cleanup.plan.Sweep;
import dev.squire.cleanup.window.Removal;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.MemoryStore;
import dev.squire.fake.ScriptedTable;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.report.ByteAccount;
import dev.squire.report.FileTotals;
import dev.squire.report.WaitingVersions;
import dev.squire.store.StoreException;
import dev.squire.verify.Verifier;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UndoTest {
  private static final Duration WINDOW = Duration.ofDays(2);
  private static final CleanupPolicy WITH_WINDOW = ScriptedTable.POLICY.withUndoWindow(WINDOW);

  private final ScriptedTable scripted = new ScriptedTable();
  private final FakeBucket bucket = scripted.bucket;
  private final FakeLance lance = scripted.lance;

  @Test
  void aCleanupIsUndoneExactlyAndTheVersionsAreHeldForAWhile() {
    scripted.oldVersions(4);
    Map<String, ByteBuffer> before = lancesObjects(bucket);

    CleanupReport cleanup = scripted.cleanup(WITH_WINDOW);
    assertThat(scripted.versionNumbers()).containsExactly(4L);
    assertThat(cleanup.removedObjects()).isEmpty();
    assertThat(cleanup.waiting().versions()).isEqualTo(3);

    assertThat(undo().broughtBack()).hasSize(3);
    assertThat(lancesObjects(bucket)).isEqualTo(before);
    bucket.advance(Undo.DEFAULT_HOLD.minusMinutes(1));
    scripted.cleanup();
    assertThat(lancesObjects(bucket)).isEqualTo(before);
    bucket.advance(Duration.ofMinutes(2));
    scripted.cleanup();
    assertThat(lancesObjects(bucket).keySet()).isEqualTo(neededBy(lance.head("main")));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 40})
  void afterTheWindowTheSameObjectsRemainAsWithoutOne(int versions) {
    ScriptedTable without = new ScriptedTable();
    for (ScriptedTable table : List.of(scripted, without)) {
      CleanupPolicy policy = table == scripted ? WITH_WINDOW : ScriptedTable.POLICY;
      FakeLance.Part shared = table.lance.write(FakeLance.Part.Kind.INDEX, "main");
      table.lance.commitNext("main", List.of(shared));
      table.oldVersions(versions);
      table.lance.commitNext("main", List.of(shared));
      table.cleanup(policy);
      table.oldVersions(versions);
      table.cleanup(policy);
      table.bucket.advance(WINDOW.plusSeconds(1));
      table.cleanup(policy);
    }

    assertThat(withoutCache(bucket)).isEqualTo(withoutCache(without.bucket));
  }

  @Test
  void aWindowThatIsTurnedOffOrShortenedStillLastsForWhatWaits() {
    List<FakeLance.Version> old = scripted.oldVersions(3);
    scripted.cleanup(ScriptedTable.POLICY.withUndoWindow(Duration.ofDays(30)));
    for (int day = 0; day < 20; day += 2) {
      bucket.advance(Duration.ofDays(2));
      scripted.cleanup(day < 10 ? ScriptedTable.POLICY : WITH_WINDOW);
    }

    undo();
    assertThat(old).allMatch(lance::isWhole);
  }

  @Test
  void aCleanupCanEndTheWindowAtOnceUnlessAnUndoHoldsItOpen() {
    scripted.oldVersions(4);
    scripted.cleanup(WITH_WINDOW);
    UndoReport undone = undo(new UndoSelector.ByVersion(VersionId.onMain(3)));
    assertThat(undone.stillWaiting()).isEqualTo(2);

    assertThat(scripted.cleanup(WITH_WINDOW.endingUndoWindow()).warnings())
        .singleElement()
        .asString()
        .contains("was not ended");
    undone.pins().forEach(scripted.pins()::release);
    bucket.advance(Duration.ofHours(2));
    assertThat(scripted.cleanup(WITH_WINDOW.endingUndoWindow()).waiting()).isNull();

    assertThat(lancesObjects(bucket).keySet()).isEqualTo(neededBy(lance.head("main")));
    assertThat(bucket.keys("_squire/")).containsExactly("_squire/clock.json", "_squire/table.json");
    assertRefused("NothingToUndo");
  }

  @Test
  void theLastCleanupIsUndoneHoweverOftenAndAnEarlierOneByItsId() {
    scripted.oldVersions(2);
    String first = scripted.cleanup(WITH_WINDOW).waiting().run();
    scripted.oldVersions(1);
    scripted.cleanup(WITH_WINDOW);

    assertThat(undo().broughtBack()).containsExactly(VersionId.onMain(2));
    assertThat(undo().alreadyThere()).containsExactly(VersionId.onMain(2));
    assertThat(scripted.versionNumbers()).containsExactly(2L, 3L);
    undo(new UndoSelector.ByRun(first));
    assertThat(scripted.versionNumbers()).containsExactly(1L, 2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKillAtAnyRequestLosesNothing(boolean ofTheCleanup) {
    for (int request = 0; ; request++) {
      ScriptedTable table = new ScriptedTable();
      List<FakeLance.Version> old = table.oldVersions(3);
      if (!ofTheCleanup) {
        table.cleanup(WITH_WINDOW);
      }
      table.killAt(table.requests.size() + request);
      try {
        if (ofTheCleanup) {
          table.cleanup(WITH_WINDOW);
        } else {
          undoOn(table.table, new UndoSelector.Everything()).run("me");
        }
        assertThat(request).isGreaterThan(20);
        return;
      } catch (ScriptedTable.Killed e) {
        assertThat(table.lance.versions()).allMatch(table.lance::isWhole);
      }
      table.bucket.advance(Duration.ofHours(2));
      table.cleanup(WITH_WINDOW);
      undoOn(table.table, new UndoSelector.Everything()).run("me");
      assertThat(old).as("killed at request %d", request).allMatch(table.lance::isWhole);

      table.bucket.advance(Duration.ofDays(4));
      table.cleanup();
      assertThat(lancesObjects(table.bucket).keySet()).isEqualTo(neededBy(old.get(2)));
      assertThat(table.bucket.keys(Removal.DIRECTORY)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"data/1.lance", "data/1/", "_indices/", "_transactions/0-", "_squire/undo/"})
  void nothingIsBroughtBackIfSomethingElseHasTakenAFile(String prefix) {
    FakeLance.Part data = lance.write(FakeLance.Part.Kind.DATA, "main");
    FakeLance.Part index = lance.write(FakeLance.Part.Kind.INDEX, "main");
    bucket.put(index.keys().get(0) + "2", "x");
    lance.commitNext("main", List.of(data, index));
    scripted.oldVersions(2);
    scripted.cleanup(WITH_WINDOW);
    List<String> keys = bucket.keys(prefix);
    bucket.delete(keys.get(keys.size() - 1));

    assertRefused("VersionNotWhole");
    assertThat(undo(new UndoSelector.ByVersion(VersionId.onMain(2))).broughtBack()).hasSize(1);
  }

  @Test
  void aSweepOfAnEarlierReleaseHoldsUpTheUndoUntilACleanupHasDroppedIt() {
    String key = scripted.oldVersions(2).get(0).parts().get(0).keys().get(0);
    scripted.cleanup(WITH_WINDOW);
    sweep(key);

    assertRefused("CleanupUnderWay");
    scripted.cleanup();
    assertThat(undo().broughtBack()).hasSize(1);
  }

  @Test
  void aReleaseThatReadsEverySweepRefusesWhileVersionsWait() {
    scripted.oldVersions(2);
    scripted.cleanup(WITH_WINDOW);

    String record = bucket.keys(Sweep.DIRECTORY).get(0);
    assertThatThrownBy(() -> new Ledger(scripted.table).read(record, json -> json))
        .hasMessageContaining("Upgrade");
  }

  @Test
  void aNumberThatAWriterHasReusedIsNotReplaced() {
    scripted.oldVersions(3);
    scripted.cleanup(WITH_WINDOW);
    lance.commit(VersionId.onMain(1), List.of());

    assertRefused("HistoryChanged");
  }

  @Test
  void nothingIsBroughtIntoATableThatWasMadeAgain() {
    scripted.oldVersions(3);
    scripted.cleanup(WITH_WINDOW);
    bucket.keys("_versions/").forEach(bucket::delete);
    lance.commit(VersionId.onMain(1), List.of());
    assertRefused("HistoryChanged");

    bucket.keys("_versions/").forEach(bucket::delete);
    lance.commit(VersionId.onMain(3), List.of());
    assertRefused("HistoryChanged");
  }

  @Test
  void aBranchGetsItsVersionsBackUnlessItWasMadeAgain() {
    FakeLance.Version fork = lance.overwrite();
    lance.commit(new VersionId("b", 1), fork.parts());
    lance.record("b", fork.id());
    FakeLance.Version own =
        lance.commitNext("b", List.of(lance.write(FakeLance.Part.Kind.DATA, "b")));
    lance.commitNext("b", List.of());
    bucket.advance(Duration.ofHours(2));
    scripted.cleanup(WITH_WINDOW);

    undo(new UndoSelector.ByVersion(own.id())).pins().forEach(scripted.pins()::release);
    assertThat(lance.isWhole(own)).isTrue();
    lance.record("b", lance.overwrite().id());
    assertRefused("HistoryChanged");
  }

  @Test
  void nothingIsWrittenToABranchThatIsMadeAgainAfterTheCheck() {
    UndoSelector selector = removeFromBranch();
    scripted.before(MemoryStore.Verb.LIST, "data/", this::makeBranchAgain);
    scripted.requests.clear();

    assertFails(selector, "HistoryChanged");
    assertThat(scripted.requests).noneMatch(request -> request.startsWith("PUT tree/"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteThatLandsInANewOrDeletedBranchIsTakenBack(boolean madeAgain) {
    UndoSelector selector = removeFromBranch();
    scripted.before(
        MemoryStore.Verb.PUT,
        "tree/b/_versions/",
        madeAgain ? this::makeBranchAgain : this::deleteBranch);

    assertFails(selector, "HistoryChanged");
    assertThat(bucket.keys("tree/b/_versions/")).hasSize(madeAgain ? 1 : 0);
    assertThat(scripted.table.find(new VersionId("b", 2))).isEmpty();
  }

  @Test
  void aManifestOfTheNewBranchIsNotTakenBack() {
    UndoSelector selector = removeFromBranch();
    Runnable replace =
        () -> {
          makeBranchAgain();
          lance.commitNext("b", List.of());
        };
    scripted.before(
        MemoryStore.Verb.PUT,
        "tree/b/_versions/",
        () -> scripted.before(MemoryStore.Verb.LIST, "_refs/branches/", replace));

    assertFails(selector, "HistoryChanged");
    assertThat(scripted.table.head("b").number()).isEqualTo(2);
  }

  @Test
  void aWriteThatLandsInANewTableIsTakenBack() {
    scripted.oldVersions(3);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT,
        "_versions/",
        () -> {
          scripted.drop();
          lance.commit(VersionId.onMain(1), List.of());
        });

    assertThatThrownBy(this::undo).isInstanceOf(RefusedException.class);
    assertThat(scripted.versionNumbers()).containsExactly(1L);
  }

  @Test
  void aWriteThatLandsInANewTableWithALongerHistoryIsTakenBack() {
    scripted.oldVersions(2);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(MemoryStore.Verb.PUT, "_versions/", this::makeTableAgainAtVersion5);

    assertFails(new UndoSelector.LastCleanup(), "TableReplaced");
    assertThat(scripted.versionNumbers()).containsExactly(5L);
  }

  /** The store then tells a retry of the write that the key is taken. */
  @Test
  void aWriteInANewTableIsTakenBackThoughItsAnswerWasLost() {
    String key = scripted.oldVersions(2).get(0).key();
    byte[] content = bucket.content(key);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT,
        "_versions/",
        () -> {
          makeTableAgainAtVersion5();
          bucket.put(key, content);
        });

    assertFails(new UndoSelector.LastCleanup(), "TableReplaced");
    assertThat(scripted.versionNumbers()).containsExactly(5L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriteInANewTableIsTakenBackThoughTheStoreFails(boolean atTheWrite) {
    String key = scripted.oldVersions(2).get(0).key();
    byte[] content = bucket.content(key);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT,
        "_versions/",
        () -> {
          makeTableAgainAtVersion5();
          if (atTheWrite) {
            bucket.put(key, content);
            throw new StoreException(StoreException.Kind.FAILED, "Injected", null);
          }
          scripted.failOn(MemoryStore.Verb.READ, "_squire/table.json");
        });

    assertThatThrownBy(this::undo).hasMessageContaining("Injected");
    assertThat(scripted.versionNumbers()).containsExactly(5L);
  }

  @Test
  void theHeadOfABackupThatHasTakenTheTablesPlaceIsNotTakenBack() {
    scripted.oldVersions(1);
    Map<String, ByteBuffer> before = lancesObjects(bucket);
    Map<String, byte[]> backup =
        before.keySet().stream().collect(toMap(key -> key, bucket::content));
    scripted.oldVersions(1);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT,
        "_versions/",
        () -> {
          scripted.drop();
          backup.forEach(bucket::put);
        });

    assertFails(new UndoSelector.LastCleanup(), "TableReplaced");
    assertThat(lancesObjects(bucket)).isEqualTo(before);
  }

  @Test
  void aWriteThatLandsInABranchOfADroppedTableIsTakenBack() {
    UndoSelector selector = removeFromBranch();
    scripted.before(MemoryStore.Verb.PUT, "tree/b/_versions/", scripted::drop);

    assertFails(selector, "TableReplaced");
    assertThat(bucket.keys("tree/")).isEmpty();
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aWriteInANewTableIsTakenBackThoughAnotherFailsBesideIt() {
    List<FakeLance.Version> versions = scripted.oldVersions(3);
    scripted.cleanup(WITH_WINDOW);
    CompletableFuture<Void> newerSent = new CompletableFuture<>();
    CompletableFuture<Void> olderLanded = new CompletableFuture<>();
    MemoryStore store =
        new MemoryStore(bucket) {
          @Override
          public boolean create(String key, byte[] content) {
            if (!key.startsWith("_versions/")) {
              return super.create(key, content);
            }
            if (key.equals(versions.get(1).key())) {
              newerSent.complete(null);
              olderLanded.join();
              throw new StoreException(StoreException.Kind.FAILED, "Injected", null);
            }
            newerSent.join();
            makeTableAgainAtVersion5();
            bucket.put(key, content);
            olderLanded.complete(null);
            Time.SYSTEM.sleep(Duration.ofMillis(200)); // Throws if the other failure interrupts it.
            return true;
          }
        };
    Environment one = scripted.table.environment();
    Table table = new Table(store, new Environment(one.time(), one.random(), 2));

    assertThatThrownBy(() -> undoOn(table, new UndoSelector.LastCleanup()).run("me"))
        .hasStackTraceContaining("Injected");
    assertThat(scripted.versionNumbers()).containsExactly(5L);
  }

  @Test
  void aVersionThatIsBackStaysThoughNoFileOfItsOwnVouchesForIt() {
    UndoSelector selector = removeFromBranch();
    scripted.before(
        MemoryStore.Verb.PUT,
        "tree/b/_versions/",
        () -> {
          bucket.keys("tree/b/_transactions/").forEach(bucket::delete);
          bucket.put("_squire/table.json", "");
        });

    assertThatThrownBy(() -> undo(selector)).isInstanceOf(RefusedException.class);
    assertThat(scripted.table.find(new VersionId("b", 2))).isPresent();
  }

  /** A reader may have been granted a lease on it. */
  @ParameterizedTest
  @ValueSource(strings = {"", "{\"format\": 1, \"table\": \"0123456789abcdef\"}"})
  void aVersionThatIsBackStaysThoughTheTablesIdIsLost(String identity) {
    scripted.oldVersions(2);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT, "_versions/", () -> bucket.put("_squire/table.json", identity));

    assertThatThrownBy(this::undo).isInstanceOf(RefusedException.class);
    assertThat(scripted.versionNumbers()).containsExactly(1L, 2L);
  }

  @Test
  void aVersionThatIsBackStaysThoughItsBranchsRecordIsRewritten() {
    UndoSelector selector = removeFromBranch();
    String record = "_refs/branches/b.json";
    scripted.before(
        MemoryStore.Verb.PUT,
        "tree/b/_versions/",
        () -> bucket.put(record, new String(bucket.content(record), UTF_8) + " "));

    assertFails(selector, "HistoryChanged");
    assertThat(scripted.table.find(new VersionId("b", 2))).isPresent();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEarlierReleaseThatGoesForAFileAfterTheCheckFailsTheUndoAndItsRepetition(boolean deleted) {
    String key = scripted.oldVersions(2).get(0).parts().get(0).keys().get(0);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT, "_versions/", deleted ? () -> bucket.delete(key) : () -> sweep(key));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(this::undo)
          .hasMessageContaining(key)
          .isInstanceOfSatisfying(
              RefusedException.class,
              refusal ->
                  assertThat(refusal.reason())
                      .isEqualTo(deleted ? "VersionNotWhole" : "CleanupUnderWay"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-3600, 0, 3600})
  void aLaterAttemptUndoesTheCleanupThatWasTheLastWhenItWasAskedFor(int skewSeconds) {
    scripted.skew = Duration.ofSeconds(skewSeconds);
    scripted.oldVersions(2);
    scripted.cleanup(WITH_WINDOW);
    scripted.oldVersions(2);
    bucket.advance(Duration.ofMillis(500));
    Instant asked = bucket.now().plus(scripted.skew).truncatedTo(ChronoUnit.SECONDS);
    scripted.cleanup(WITH_WINDOW);
    scripted.oldVersions(1);
    scripted.cleanup(WITH_WINDOW);

    assertThat(undo(new UndoSelector.LastCleanupAsOf(asked)).broughtBack())
        .containsExactly(VersionId.onMain(2), VersionId.onMain(3));
    assertFails(new UndoSelector.LastCleanupAsOf(asked.minus(Duration.ofDays(1))), "NothingToUndo");
  }

  @Test
  void aHintThatWouldHideTheHeadGoes() {
    scripted.oldVersions(4);
    scripted.cleanup(WITH_WINDOW);
    bucket.put(DirectoryLayout.VERSION_HINT, "{\"version\":1}");

    undo(new UndoSelector.ByVersion(VersionId.onMain(1)));
    assertThat(bucket.has(DirectoryLayout.VERSION_HINT)).isFalse();
  }

  @Test
  void aDeleteThatMayStillLandHoldsUpTheUndoEvenAfterAnotherCleanup() {
    scripted.oldVersions(2);
    scripted.failOn(MemoryStore.Verb.DELETE, "_versions/");
    assertThatThrownBy(() -> scripted.cleanup(WITH_WINDOW)).isInstanceOf(StoreException.class);
    scripted.cleanup(WITH_WINDOW);
    scripted.cleanup(WITH_WINDOW);

    assertRefused("CleanupUnderWay");
    bucket.advance(Notice.LIFETIME);
    assertThat(undo().broughtBack()).hasSize(1);
  }

  @Test
  void aWindowThatEndsJustBeforeThePinLandsIsNoticed() {
    scripted.oldVersions(2);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT, "_squire/pins/", () -> bucket.advance(WINDOW.plusSeconds(1)));

    assertRefused("NothingToUndo");
  }

  @Test
  void aPinThatLandsWhileACleanupEndsTheWindowIsNoticed() {
    List<FakeLance.Version> old = scripted.oldVersions(3);
    scripted.cleanup(WITH_WINDOW);
    scripted.before(
        MemoryStore.Verb.PUT,
        Sweep.DIRECTORY,
        () -> undo(new UndoSelector.ByVersion(VersionId.onMain(2))));

    scripted.cleanup(WITH_WINDOW.endingUndoWindow());
    assertThat(old.get(0).needs()).allMatch(bucket::has);
    assertThat(lance.isWhole(old.get(1))).isTrue();
  }

  @Test
  void waitingBytesAreReportedAndThePrecheckKnowsWhenTheyGo() {
    scripted.oldVersions(3);
    ByteAccount before = new Cleanup(scripted.table, WITH_WINDOW, Progress.NONE).accountBytes();
    WaitingVersions waiting = scripted.cleanup(WITH_WINDOW).waiting();

    assertThat(waiting.bytes()).isPositive().isEqualTo(before.reclaimableBytes());
    assertThat(new Cleanup(scripted.table, WITH_WINDOW, Progress.NONE).accountBytes())
        .isEqualTo(before.afterCleanup(waiting.bytes()));
    assertThat(precheck())
        .isEqualTo(new CleanupPrecheck(List.of(), Optional.of(Instant.parse(waiting.until()))));
    bucket.advance(WINDOW.plusSeconds(1));
    assertThat(precheck().pendingWork()).hasSize(1);
    assertThat(FileTotals.of(scripted.cleanup().removedObjects()).bytes())
        .isEqualTo(waiting.bytes());
  }

  @Test
  void aPreviewOnlyReads() {
    scripted.oldVersions(3);
    scripted.cleanup(WITH_WINDOW);
    scripted.requests.clear();

    assertThat(undoOn(scripted.table, new UndoSelector.LastCleanup()).preview().broughtBack())
        .hasSize(2);
    assertThat(scripted.requests).noneMatch(request -> request.matches("(PUT|DELETE) .*"));
  }

  private void sweep(String key) {
    Ledger ledger = new Ledger(scripted.table);
    Sweep.Entry entry =
        new Sweep.Entry(key, bucket.under(key).get(key).object().etag(), FakeBucket.START);
    new Sweep(Sweep.key("old", 0), ledger.establish(), Map.of("main", 2L), List.of(entry))
        .write(ledger);
  }

  /** Puts version 2 of the branch {@code b} into the window. */
  private UndoSelector removeFromBranch() {
    FakeLance.Version fork = lance.overwrite();
    lance.commit(new VersionId("b", 1), fork.parts());
    lance.record("b", fork.id());
    FakeLance.Version removed = lance.commitNext("b", fork.parts());
    lance.commitNext("b", List.of());
    bucket.advance(Duration.ofHours(2));
    scripted.cleanup(WITH_WINDOW);
    return new UndoSelector.ByVersion(removed.id());
  }

  private void makeTableAgainAtVersion5() {
    scripted.drop();
    lance.commit(VersionId.onMain(5), List.of());
  }

  private void deleteBranch() {
    bucket.delete("_refs/branches/b.json");
    bucket.keys("tree/b/_versions/").forEach(bucket::delete);
  }

  private void makeBranchAgain() {
    deleteBranch();
    lance.commit(new VersionId("b", 1), List.of());
    lance.record("b", lance.overwrite().id());
  }

  private void assertFails(UndoSelector selector, String reason) {
    assertThatThrownBy(() -> undo(selector))
        .isInstanceOfSatisfying(
            RefusedException.class, refusal -> assertThat(refusal.reason()).isEqualTo(reason));
  }

  private void assertRefused(String reason) {
    Map<String, ByteBuffer> before = lancesObjects(bucket);
    assertThatThrownBy(this::undo)
        .isInstanceOfSatisfying(
            RefusedException.class, refusal -> assertThat(refusal.reason()).isEqualTo(reason));
    assertThat(lancesObjects(bucket)).isEqualTo(before);
    assertThat(scripted.pins().list()).isEmpty();
  }

  private CleanupPrecheck precheck() {
    return CleanupPrecheck.of(
        scripted.table,
        scripted.table.read(scripted.table.head("main")),
        WITH_WINDOW,
        bucket.now());
  }

  private UndoReport undo() {
    return undo(new UndoSelector.LastCleanup());
  }

  private UndoReport undo(UndoSelector selector) {
    return undoOn(scripted.table, selector).run("me");
  }

  private static Undo undoOn(Table table, UndoSelector selector) {
    return new Undo(
        table, selector, Undo.DEFAULT_HOLD, Set.of(), Verifier.BaseLister.NONE, Progress.NONE);
  }

  private static Set<String> neededBy(FakeLance.Version version) {
    return Stream.concat(Stream.of(version.key()), version.needs().stream()).collect(toSet());
  }

  private static List<String> withoutCache(FakeBucket bucket) {
    return bucket.keys("").stream().filter(key -> !key.endsWith("usage.cache")).toList();
  }

  private static Map<String, ByteBuffer> lancesObjects(FakeBucket bucket) {
    Map<String, ByteBuffer> objects = new TreeMap<>();
    bucket.under("").forEach((key, blob) -> objects.put(key, blob.content()));
    objects.keySet().removeIf(key -> key.startsWith(Ledger.DIRECTORY));
    return objects;
  }
}

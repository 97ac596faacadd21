package dev.squire.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.MemoryStore;
import dev.squire.fake.ScriptedTable;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Cleanups of more versions than one page shows, or one request deletes. */
class LongHistoryTest {
  private final ScriptedTable scripted = new ScriptedTable();
  private final FakeLance lance = scripted.lance;

  @Test
  void theVersionsThatStayAreListedOnce() {
    scripted.oldVersions(3);
    commitEmpty(4, 3500);

    assertThat(scripted.cleanup().removedVersions()).hasSize(2);

    // Four pages to plan, one for temporary manifests, one for the batch, and two for each look.
    assertThat(scripted.requests).filteredOn("LIST _versions/"::equals).hasSize(4 + 1 + 1 + 2 * 2);
  }

  @Test
  void aManifestThatComesBackBelowThemKeepsItsFiles() {
    List<Version> old = scripted.oldVersions(3);
    commitEmpty(4, 1100);
    byte[] manifest = scripted.bucket.content(old.get(0).key());
    scripted.duringSleep = () -> scripted.bucket.put(old.get(0).key(), manifest);

    scripted.cleanup();

    assertThat(old.get(0).needs()).allMatch(scripted.bucket::has);
    assertThat(old.get(1).needs()).noneMatch(scripted.bucket::has);
  }

  @Test
  void aPinThatComesDuringOneBatchIsSeenBeforeTheNext() {
    expire(4500);
    List<String> deletes = new ArrayList<>();

    cleanInParallel(
        key -> {
          if (deletes.isEmpty()) {
            scripted.place(4400, false);
          }
          deletes.add(key);
        });

    assertThat(scripted.versionNumbers()).containsExactly(4400L, 4500L);
    assertThat(deletes).hasSize(5);
  }

  @Test
  void aRequestThatFailsLeavesANoticeOfAllThatWasSentWithIt() {
    expire(4500);

    assertThatThrownBy(
            () ->
                cleanInParallel(
                    key -> {
                      throw new StoreException(StoreException.Kind.FAILED, "Injected", null);
                    }))
        .hasMessage("Injected");

    Table table = scripted.table;
    assertThat(Notice.readStanding(table, Notice.list(new Ledger(table)), scripted.bucket.now()))
        .filteredOn(notice -> notice.ttl().equals(Notice.LIFETIME))
        .singleElement()
        .extracting(notice -> List.copyOf(notice.versions()))
        .isEqualTo(LongStream.rangeClosed(1, 4000).mapToObj(VersionId::onMain).toList());
  }

  private void cleanInParallel(Consumer<String> beforeManifestsGo) {
    MemoryStore store =
        new MemoryStore(scripted.bucket) {
          @Override
          protected synchronized <T> T request(Verb verb, String key, Supplier<T> effect) {
            if (verb == Verb.DELETE && key.startsWith("_versions/")) {
              beforeManifestsGo.accept(key);
            }
            return effect.get();
          }
        };
    Environment one = scripted.table.environment();
    Table table = new Table(store, new Environment(one.time(), one.random(), 16));
    new Cleanup(table, ScriptedTable.POLICY, Progress.NONE).run();
  }

  private void expire(int versions) {
    commitEmpty(1, versions);
    scripted.bucket.advance(Duration.ofHours(2));
  }

  private void commitEmpty(long first, long last) {
    LongStream.rangeClosed(first, last)
        .forEach(number -> lance.commit(VersionId.onMain(number), List.of()));
  }
}

package dev.squire.cleanup;

import static dev.squire.fake.MemoryStore.Verb.DELETE;
import static dev.squire.fake.MemoryStore.Verb.LIST;
import static dev.squire.fake.MemoryStore.Verb.PUT;
import static dev.squire.fake.MemoryStore.Verb.READ;
import static dev.squire.fake.MemoryStore.Verb.STAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.fake.Bucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.MemoryStore;
import dev.squire.fake.Scene;
import dev.squire.lance.FeatureFlags;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.NoTableException;
import dev.squire.lance.Refs;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Notice;
import dev.squire.pin.Grant;
import dev.squire.pin.Pin;
import dev.squire.pin.PinRequest;
import dev.squire.store.DeleteException;
import dev.squire.store.StoreException;
import dev.squire.upkeep.Quarantine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CleanupTest {
  private static final CleanupPolicy SLOW_TO_SETTLE =
      new CleanupPolicy(
          Scene.POLICY.keep(), Duration.ofDays(7), Duration.ofHours(5), false, Set.of());

  private final Scene scene = new Scene();
  private final Bucket bucket = scene.bucket;
  private final FakeLance lance = scene.lance;
  private final List<Version> old = scene.oldVersions(3);

  @Test
  void removesExactlyWhatOnlyExpiredVersionsNeed() {
    Part inFlight = lance.write(Part.Kind.DATA, "main");

    scene.cleanup();

    assertOnlyLeft(List.of(old.get(2)), inFlight.keys());
  }

  @Test
  void writesNothingWhenThereIsNothingToDo() {
    scene.cleanup();
    scene.failOn(PUT, "");
    scene.failOn(DELETE, "");

    assertThat(scene.cleanup().removedObjects()).isEmpty();
  }

  @Test
  void worksThroughMoreThanOneBatchAndLooksForTagsBeforeEach() {
    scene.oldVersions(1100);
    scene.before(DELETE, "_versions/", () -> lance.tag("late", VersionId.onMain(1050)));

    scene.cleanup();

    assertOnlyLeft(
        List.of(lance.versions().get(0), lance.head("main")), List.of("_refs/tags/late.json"));
    assertThat(scene.versionNumbers()).containsExactly(1050L, 1103L);
  }

  @Test
  void aSurvivorThatVanishesIsNotTakenToNeedNothing() {
    lance.tag("keep", old.get(0).id());
    scene.before(READ, old.get(0).key(), () -> bucket.delete(old.get(0).key()));

    assertStopsBeforeItsFirstDelete(RefusedException.class, "was listed but is gone");
  }

  @ParameterizedTest
  @CsvSource({
    "LIST,_versions/",
    "LIST,_refs/",
    "LIST,tree/",
    "LIST,_squire/pins/",
    "READ,_versions/",
    "READ,_refs/"
  })
  void aFailedLookStopsTheRun(MemoryStore.Verb verb, String prefix) {
    lance.tag("keep", old.get(0).id());
    scene.failOn(verb, prefix);

    assertStopsBeforeItsFirstDelete(RefusedException.class, "Injected");
  }

  @ParameterizedTest
  @CsvSource({
    "_squire/pins/main/2.from-a-later-release.json, Upgrade",
    "_versions/7.manifest, different naming schemes",
    "_versions/latest.manifest, gives none such a name",
    "_refs/tags/broken.json, cannot be read"
  })
  void whatItCannotReadStopsTheRun(String key, String message) {
    bucket.put(key, "?");

    assertStopsBeforeItsFirstDelete(RefusedException.class, message);
  }

  @Test
  void aHeadWithAMissingFileStopsTheRun() {
    bucket.delete(old.get(2).parts().get(0).keys().get(0));

    assertStopsBeforeItsFirstDelete(RefusedException.class, "The head, version 3, needs data/");
  }

  @Test
  void aClockEightDaysFastDeletesNothingYoung() {
    Version recent = lance.overwrite();
    Part inFlight = lance.write(Part.Kind.DATA, "main");
    scene.skew = Duration.ofDays(8);

    scene.cleanup();

    assertOnlyLeft(List.of(old.get(2), recent), inFlight.keys());
  }

  @Test
  void aStoreThatReportsNoTimesLosesNothing() {
    scene.drop();
    bucket.stampWith(time -> Instant.EPOCH);
    scene.oldVersions(3);
    lance.write(Part.Kind.DATA, "main");
    List<String> before = bucket.keys("");

    scene.cleanup();

    assertThat(bucket.keys("")).isEqualTo(before);
  }

  @Test
  void anOldTagOrPinStrandsNoFileOfLaterVersions() {
    Version indexed = lance.commitNext("main", List.of(lance.write(Part.Kind.INDEX, "main")));
    List<Version> later = scene.oldVersions(2);
    lance.tag("first", old.get(0).id());
    Pin pin = scene.place(2, false);

    scene.cleanup();

    assertThat(indexed.needs()).noneMatch(bucket::has);
    assertOnlyLeft(
        List.of(old.get(0), old.get(1), later.get(1)),
        List.of("_refs/tags/first.json", pin.key(), Refs.pinTagKey(pin.id())));
  }

  @Test
  void sparesAVersionThatIsPinnedAfterThePlan() {
    scene.before(
        PUT,
        "_squire/notices/",
        () ->
            assertThat(scene.pins().confirm(scene.place(1, false)))
                .isInstanceOf(Grant.Granted.class));

    assertThat(scene.cleanup().removedVersions())
        .extracting(ManifestFile::number)
        .containsExactly(2L);
    assertThat(lance.isWhole(old.get(0))).isTrue();
  }

  @Test
  void aQuarantineThatIsImposedAfterThePlanStopsTheRun() {
    scene.before(
        PUT,
        "_squire/notices/",
        () ->
            Quarantine.impose(
                scene.table, scene.table.find(old.get(2).id()).orElseThrow(), "rows"));

    assertStopsBeforeItsFirstDelete(RefusedException.class, "Maintenance has stopped");
    assertThat(scene.versionNumbers()).hasSize(3);
  }

  @Test
  void sparesWhatARestoreRevivesWhileItSettles() {
    scene.duringSleep = () -> lance.commitNext("main", old.get(0).parts());

    scene.cleanup();

    assertOnlyLeft(List.of(old.get(2), lance.head("main")), List.of());
  }

  @Test
  void sparesEverySidecarOnceAManifestWithManagedBlobsAppears() {
    scene.duringSleep =
        () -> {
          lance.setFlags(FeatureFlags.MANAGED_BLOBS);
          lance.overwrite();
        };

    scene.cleanup();

    assertOnlyLeft(List.of(old.get(2), lance.head("main")), sidecars(old));
  }

  @Test
  void remembersThatAnOldVersionHasManagedBlobs() {
    lance.setFlags(FeatureFlags.MANAGED_BLOBS);
    List<Version> managed = scene.oldVersions(2);
    managed.forEach(version -> lance.tag("v" + version.id().number(), version.id()));
    lance.setFlags(0);
    scene.oldVersions(3);
    scene.cleanup();
    List<Version> later = scene.oldVersions(2);
    managed.forEach(version -> scene.failOn(READ, version.key()));

    assertThat(scene.cleanup().removedVersions()).hasSize(2);

    assertThat(bucket.keys("data/")).containsAll(sidecars(old)).containsAll(sidecars(later));
  }

  private static List<String> sidecars(List<Version> versions) {
    return versions.stream()
        .flatMap(version -> version.needs().stream())
        .filter(key -> key.endsWith(".blob"))
        .toList();
  }

  @Test
  void startsTheWaitOverIfAVersionCameAndWentUnseen() {
    scene.duringSleep =
        () -> {
          Version restored = lance.commitNext("main", old.get(0).parts());
          lance.overwrite();
          bucket.delete(restored.key());
        };

    CleanupReport report = scene.cleanup();

    assertThat(report.removedFiles()).isEmpty();
    assertThat(report.deferredFiles()).extracting(TableFile::key).containsAll(old.get(0).needs());
  }

  @Test
  void leavesALongSettleToLaterRunsWhichDoNotStartItOver() {
    assertThat(scene.cleanup(SLOW_TO_SETTLE).deferredFiles()).hasSize(6);
    for (int hour = 1; hour < 5; hour++) {
      bucket.advance(Duration.ofHours(1));
      lance.commitNext("main", old.get(2).parts());
      assertThat(scene.cleanup(SLOW_TO_SETTLE).removedFiles()).isEmpty();
    }
    bucket.advance(Duration.ofHours(1));

    CleanupReport preview = new Cleanup(scene.table, SLOW_TO_SETTLE, Progress.NONE).preview();
    CleanupReport report = scene.cleanup(SLOW_TO_SETTLE);

    assertThat(report.removedFiles()).isEqualTo(preview.removedFiles()).hasSize(6);
    assertThat(bucket.keys("_squire/sweeps/")).hasSize(1);
  }

  @Test
  void aFileThatCannotBeDeletedFailsTheRunAndHoldsUpNoOther() {
    String stuck = old.get(0).parts().get(0).keys().get(0);
    scene.undeletable = stuck::equals;

    assertThatThrownBy(scene::cleanup)
        .isInstanceOf(DeleteException.class)
        .hasMessageContaining(stuck);
    assertThat(old.get(1).needs()).noneMatch(bucket::has);

    scene.undeletable = key -> false;
    scene.cleanup();
    assertOnlyLeft(List.of(old.get(2)), List.of());
  }

  @Test
  void aDeleteThatMayStillLandKeepsItsNotice() {
    scene.failOn(DELETE, "_versions/");
    assertThatThrownBy(scene::cleanup).isInstanceOf(StoreException.class);
    Pin pin = scene.place(1, false);

    scene.cleanup();
    assertThat(scene.pins().confirm(pin)).isInstanceOf(Grant.Pending.class);

    bucket.advance(Notice.LIFETIME);
    assertThat(scene.pins().confirm(pin)).isInstanceOf(Grant.Granted.class);
    assertThat(lance.isWhole(old.get(0))).isTrue();
  }

  @Test
  void getsOnThoughEachLookAtTheClaimsTakesMinutes() {
    for (int i = 0; i < 50; i++) {
      scene.before(LIST, "_refs/", () -> bucket.advance(Duration.ofMinutes(6)));
    }

    scene.cleanup();

    assertThat(scene.versionNumbers()).containsExactly(3L);
    assertThat(bucket.now()).isBefore(Bucket.START.plus(Duration.ofHours(3)));
  }

  @Test
  void stopsWhenItHasStoodStillForTooLong() {
    scene.before(STAT, "_squire/notices/", () -> bucket.advance(Duration.ofMinutes(11)));

    assertStopsBeforeItsFirstDelete(SquireException.class, "over ten minutes");
  }

  @ParameterizedTest
  @CsvSource({
    "READ,_versions/",
    "PUT,_squire/table.json",
    "PUT,_squire/notices/",
    "PUT,_squire/sweeps/",
    "STAT,_squire/notices/"
  })
  void aTableThatIsMadeAgainDuringTheRunLosesNothing(MemoryStore.Verb verb, String prefix) {
    List<Version> successor = new ArrayList<>();
    scene.before(
        verb,
        prefix,
        () -> {
          scene.drop();
          Stream.generate(lance::overwrite).limit(3).forEach(successor::add);
        });

    assertThat(catchThrowable(scene::cleanup))
        .satisfiesAnyOf(
            e -> assertThat(e).isNull(), e -> assertThat(e).isInstanceOf(RefusedException.class));

    assertThat(successor).hasSize(3).allMatch(lance::isWhole);
  }

  @Test
  void aTableThatIsDroppedWhileTheRunSettlesLeavesNoGhost() {
    scene.duringSleep = scene::drop;

    assertThatThrownBy(scene::cleanup).isInstanceOf(NoTableException.class);
    assertThat(bucket.keys("")).isEmpty();
  }

  @Test
  void aTagThatHasLostItsPinKeepsItsVersionAndIsReported() {
    Pin pin = scene.place(1, false);
    bucket.keys("_squire/").forEach(bucket::delete);

    assertThat(scene.cleanup().warnings())
        .singleElement()
        .asString()
        .contains("--release " + pin.id());
    assertOnlyLeft(List.of(old.get(0), old.get(2)), List.of(Refs.pinTagKey(pin.id())));

    scene.pins().releaseTag(pin.id());
    scene.cleanup();
    assertOnlyLeft(List.of(old.get(2)), List.of());
  }

  @Test
  void aPinKeepsItsVersionWhenTheTableGetsAnotherId() {
    Pin pin = scene.place(1, true);
    bucket.delete("_squire/table.json");
    scene.oldVersions(1);
    scene.place(4, false);

    scene.cleanup();
    scene.cleanup();

    assertThat(old).allMatch(lance::isWhole);
    assertThat(bucket.keys("")).contains(pin.key(), Refs.pinTagKey(pin.id()));
  }

  @Test
  void aNoticeCountsWhenTheTableGetsAnotherId() {
    scene.before(
        DELETE,
        "_versions/",
        () -> {
          bucket.delete("_squire/table.json");
          assertThat(scene.pins().confirm(scene.place(1, false))).isInstanceOf(Grant.Pending.class);
        });

    assertThatThrownBy(scene::cleanup).isInstanceOf(RefusedException.class);
  }

  @Test
  void anOldFileGoesOnlyADayAfterItWasFirstFoundWithoutAManifest() {
    Part first = lance.write(Part.Kind.DATA, "main");
    bucket.advance(Duration.ofHours(12));
    Part second = lance.write(Part.Kind.DATA, "main");
    bucket.advance(Duration.ofDays(7).minusHours(11));

    assertThat(scene.cleanup().warnings()).singleElement().asString().contains("1d after");
    bucket.advance(Duration.ofHours(23));
    scene.cleanup();
    assertThat(first.keys()).allMatch(bucket::has);

    bucket.advance(Duration.ofHours(1));
    scene.cleanup();
    assertThat(first.keys()).noneMatch(bucket::has);
    assertThat(second.keys()).allMatch(bucket::has);

    bucket.advance(Duration.ofDays(1));
    scene.cleanup();
    assertOnlyLeft(List.of(old.get(2)), List.of());
  }

  @Test
  void aPinThatIsGrantedWhileASlowLookOutlastsTheRunsNoticeIsSpared() {
    scene.before(
        PUT,
        "_squire/notices/",
        () ->
            scene.before(
                LIST,
                "_refs/",
                () -> {
                  bucket.advance(Duration.ofMinutes(2));
                  Pin untagged =
                      scene
                          .pins()
                          .place(
                              scene.table.find(old.get(0).id()).orElseThrow(),
                              new PinRequest("test", "reader", false, null, false));
                  assertThat(scene.pins().confirm(untagged)).isInstanceOf(Grant.Granted.class);
                }));

    scene.cleanup();

    assertThat(scene.versionNumbers()).containsExactly(1L, 3L);
    assertThat(bucket.keys("_squire/notices/")).isEmpty();
  }

  @Test
  void aPinThatIsWrittenBetweenTwoListingsKeepsItsTag() {
    AtomicReference<Pin> pin = new AtomicReference<>();
    scene.before(
        DELETE,
        "_squire/notices/",
        () -> scene.before(LIST, "_refs/", () -> pin.set(scene.place(3, false))));

    scene.cleanup();

    assertThat(bucket.has(Refs.pinTagKey(pin.get().id()))).isTrue();
  }

  private void assertStopsBeforeItsFirstDelete(Class<? extends Exception> type, String message) {
    List<String> before = bucket.keys("");

    assertThatThrownBy(scene::cleanup).isInstanceOf(type).hasMessageContaining(message);

    assertThat(bucket.keys(""))
        .containsAll(before.stream().filter(key -> !key.equals(old.get(0).key())).toList());
    assertThat(bucket.keys("_squire/notices/")).isEmpty();
  }

  private void assertOnlyLeft(List<Version> versions, List<String> others) {
    Set<String> expected = new TreeSet<>(List.of("_squire/clock.json", "_squire/table.json"));
    expected.addAll(others);
    for (Version version : versions) {
      expected.add(version.key());
      expected.addAll(version.needs());
    }
    assertThat(bucket.keys(""))
        .filteredOn(key -> !key.equals(UsageCache.KEY))
        .containsExactlyElementsOf(expected);
  }
}

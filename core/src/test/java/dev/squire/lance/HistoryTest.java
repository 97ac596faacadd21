package dev.squire.lance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.fake.FakeLance;
import dev.squire.fake.ScriptedTable;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short ways to a later history, against a listing of everything. */
class HistoryTest {
  private final ScriptedTable scripted = new ScriptedTable();

  @Test
  void aPartialListingIsCurrentForTheHeadAndForWhatWasAskedAbout() {
    Random random = new Random(1);
    List<FakeLance.Version> versions = scripted.oldVersions(300);
    History known = scripted.table.history();

    for (int round = 0; round < 100; round++) {
      List<ManifestFile> main = known.chains().get(VersionId.MAIN);
      int from = random.nextInt(main.size());
      List<ManifestFile> asked =
          main.subList(from, Math.min(main.size(), from + 1 + random.nextInt(4)));
      ManifestFile touched = asked.get(random.nextInt(asked.size()));
      switch (random.nextInt(4)) {
        case 0 -> scripted.bucket.delete(touched.key());
        case 1 -> scripted.bucket.put(touched.key(), "another " + round);
        case 2 -> scripted.bucket.delete(main.get(main.size() - 1).key());
        default ->
            scripted.bucket.put(
                ManifestNames.keyLike(touched, "", versions.size() + round + 1L), "a new head");
      }

      known = scripted.table.historySince(known, asked);

      assertThat(known.chains()).isEqualTo(scripted.table.history().chains());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecheckIsCurrentForWhatWasAskedAboutUnderEitherNamingScheme(boolean inverted) {
    Random random = new Random(2);
    LongStream.rangeClosed(1, 200).forEach(number -> put(number, inverted));
    History known = scripted.table.history();

    for (int round = 0; round < 60; round++) {
      List<ManifestFile> main = known.chain(VersionId.MAIN);
      List<ManifestFile> asked =
          random.ints(5, 0, main.size()).distinct().sorted().mapToObj(main::get).toList();
      switch (random.nextInt(3)) {
        case 0 -> scripted.bucket.delete(asked.get(0).key());
        case 1 -> scripted.bucket.put(asked.get(asked.size() - 1).key(), "another " + round);
        default -> scripted.bucket.delete(main.get(main.size() - 1).key());
      }

      known = scripted.table.historyRechecked(known, asked);

      assertThat(known.chains()).isEqualTo(scripted.table.history().chains());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLookAroundTheKnownManifestsFindsEveryOther(boolean inverted) {
    LongStream.rangeClosed(1, 1300)
        .filter(number -> number != 5 && number != 100 && number != 1290)
        .forEach(number -> put(number, inverted));
    List<ManifestFile> known = scripted.table.history().manifests();
    List<Runnable> changes =
        List.of(
            () -> put(1301, inverted),
            () -> put(5, inverted),
            () -> put(100, inverted),
            () -> put(1290, inverted),
            () -> scripted.bucket.put("_versions/d9223372036854775809.manifest", "detached"),
            () -> scripted.bucket.put(key(1302, inverted) + "-a", "staging"),
            () -> scripted.bucket.put("tree/side/" + key(7, inverted), "a branch"),
            () -> scripted.bucket.put(key(3, inverted), "replaced"),
            () -> LongStream.rangeClosed(101, 110).forEach(n -> remove(n, inverted)));

    for (Runnable change : changes) {
      change.run();

      assertThat(scripted.table.historyAround(known).manifests())
          .isEqualTo(scripted.table.history().manifests());
    }
  }

  @Test
  void aLookAroundTheKnownManifestsNoticesThatOthersHaveTakenTheirNames() {
    LongStream.rangeClosed(1, 1100).forEach(number -> put(number, true));
    List<ManifestFile> known = scripted.table.history().manifests();
    LongStream.rangeClosed(600, 1100).forEach(n -> scripted.bucket.put(key(n, true), "another"));

    assertThat(scripted.table.historyAround(known).manifests())
        .isEqualTo(scripted.table.history().manifests());
  }

  private void put(long number, boolean inverted) {
    scripted.bucket.put(key(number, inverted), "version " + number);
  }

  private void remove(long number, boolean inverted) {
    scripted.bucket.delete(key(number, inverted));
  }

  private static String key(long number, boolean inverted) {
    return ManifestNames.keysOf(VersionId.onMain(number)).get(inverted ? 0 : 1);
  }

  @Test
  void deletedManifestsLeaveTheirBranchesAndNoOtherGoes() {
    List<FakeLance.Version> versions = scripted.oldVersions(6);
    scripted.lance.commit(new VersionId("side", 3), List.of());
    scripted.lance.record("side", versions.get(2).id());
    IntStream.range(0, 3).forEach(i -> scripted.lance.commitNext("side", List.of()));
    History before = scripted.table.history();
    List<ManifestFile> deleted = Stream.of(1, 3, 7).map(before.manifests()::get).toList();
    deleted.forEach(file -> scripted.bucket.delete(file.key()));

    History after = before.without(deleted);

    assertThat(after.manifests())
        .hasSize(7)
        .isEqualTo(scripted.table.history().manifests())
        .allMatch(after::has);
    assertThat(deleted).allMatch(before::has).noneMatch(after::has);
  }
}

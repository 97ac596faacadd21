package dev.squire.cleanup;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.RefusedException;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.MemoryStore;
import dev.squire.fake.Scene;
import dev.squire.lance.VersionId;
import dev.squire.store.DeleteException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which requests a cleanup sends. The counts are exact, so a change to one is a decision. */
class CleanupCostTest {
  private final Scene scene = new Scene();
  private final FakeLance lance = scene.lance;
  private final List<Part> parts = new ArrayList<>();

  @Test
  void theManifestBeforeACompactionVouchesForAllTheOthers() {
    List<Version> appended = append(100);
    Version compacted = compact();
    scene.bucket.advance(Duration.ofHours(2));

    assertThat(scene.cleanup().removedFiles()).hasSize(300);

    assertThat(manifestsRead()).containsExactly(compacted.key(), appended.get(99).key());
    assertThat(requests())
        .isEqualTo(Map.of("LIST", 25L, "READ", 16L, "STAT", 6L, "PUT", 9L, "DELETE", 4L));
  }

  @Test
  void aWriteInFlightSendsItThroughNoOlderManifests() {
    append(100);
    compact();
    Part inFlight = lance.write(Part.Kind.DATA, "main");
    scene.bucket.advance(Duration.ofHours(2));

    assertThat(scene.cleanup().removedFiles()).hasSize(300);

    assertThat(manifestsRead()).hasSize(2);
    assertThat(inFlight.keys()).allMatch(scene.bucket::has);
  }

  @Test
  void inACopyWhoseFilesLookYoungerThanTheirManifestsNoFileIsLeftBehind() {
    scene.oldVersions(30);
    scene.bucket.keys("data/").forEach(key -> scene.bucket.put(key, "x"));

    scene.cleanup();

    assertThat(scene.bucket.keys("data/")).isEqualTo(lance.head("main").parts().get(0).keys());
  }

  @Test
  void withNothingExpiredOnlyTheHeadIsRead() {
    append(100);
    Version head = compact();

    scene.cleanup();

    assertThat(manifestsRead()).containsExactly(head.key());
    assertThat(requests()).isEqualTo(Map.of("LIST", 12L, "READ", 3L));
  }

  @Test
  void anHourlyRunReadsOnlyTheNewManifests() {
    append(2);
    scene.bucket.advance(Duration.ofMinutes(40));
    List<Version> doomed = append(10);
    compact();
    scene.bucket.advance(Duration.ofMinutes(30));
    append(100);
    scene.cleanup();
    scene.bucket.advance(Duration.ofMinutes(35));
    List<Version> fresh = append(10);
    scene.requests.clear();

    CleanupReport report = scene.cleanup();

    assertThat(report.removedVersions()).hasSize(11);
    assertThat(doomed.get(9).needs()).noneMatch(scene.bucket::has);
    assertThat(manifestsRead())
        .containsExactlyInAnyOrderElementsOf(fresh.stream().map(Version::key).toList());
    assertThat(requests())
        .isEqualTo(Map.of("LIST", 25L, "READ", 25L, "STAT", 5L, "PUT", 9L, "DELETE", 4L));
  }

  @Test
  void aBatchOfManifestsListsItsOwnKeysAndNotTheWholeHistory() {
    emptyVersions(3500);

    scene.cleanup();

    // Four pages to plan, one for temporary manifests, two for each batch, and two last looks.
    assertThat(scene.requests).filteredOn("LIST _versions/"::equals).hasSize(4 + 1 + 4 * 2 + 2);
    assertThat(scene.versionNumbers()).containsExactly(3500L);
  }

  @Test
  void aManifestThatIsReplacedBetweenTwoBatchesStays() {
    List<Version> versions = emptyVersions(1100);
    scene.before(
        MemoryStore.Verb.DELETE,
        "_versions/",
        () -> lance.replace(versions.get(1049), scene.bucket::put));

    scene.cleanup();

    assertThat(scene.versionNumbers()).containsExactly(1050L, 1100L);
    assertThat(lance.versions()).allMatch(lance::isWhole);
  }

  @Test
  void aVersionThatBecomesTheHeadBetweenTwoBatchesStays() {
    List<Version> versions = emptyVersions(1100);
    scene.before(
        MemoryStore.Verb.DELETE, "_versions/", () -> scene.bucket.delete(versions.get(1099).key()));

    scene.cleanup();

    assertThat(scene.versionNumbers()).containsExactly(1099L);
    assertThat(lance.versions()).allMatch(lance::isWhole);
  }

  @Test
  void aDamagedManifestStopsTheRunOnlyIfItSurvives() {
    List<Version> old = scene.oldVersions(4);
    scene.bucket.putUnnoticed(
        old.get(1).key(), new byte[scene.bucket.content(old.get(1).key()).length]);
    lance.tag("keep", old.get(1).id());

    assertThatThrownBy(scene::cleanup)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(old.get(1).key());

    scene.bucket.delete("_refs/tags/keep.json");
    scene.cleanup();
    assertThat(scene.versionNumbers()).containsExactly(4L);
    assertThat(old.get(1).parts().get(0).keys())
        .as("nothing vouches for them")
        .allMatch(scene.bucket::has);
  }

  @Test
  void moreFilesThanOneSweepHoldsAreAllLeftToTheNextRun() {
    lance.commitNext(
        "main",
        Stream.generate(() -> lance.write(Part.Kind.OVERLAY, "main"))
            .limit(Sweep.MAX_ENTRIES + 1)
            .toList());
    scene.oldVersions(1);
    scene.undeletable = key -> key.startsWith("data/");
    assertThatThrownBy(scene::cleanup).isInstanceOf(DeleteException.class);
    assertThat(scene.bucket.keys(Sweep.DIRECTORY)).hasSize(2);

    scene.undeletable = key -> false;

    assertThat(scene.cleanup().removedFiles()).hasSize(Sweep.MAX_ENTRIES + 1);
    assertThat(scene.bucket.keys(Sweep.DIRECTORY)).isEmpty();
  }

  private List<Version> append(int commits) {
    return Stream.generate(this::commitOneMore).limit(commits).toList();
  }

  private Version compact() {
    parts.clear();
    return commitOneMore();
  }

  private Version commitOneMore() {
    parts.add(lance.write(Part.Kind.DATA, "main"));
    scene.bucket.advance(Duration.ofMillis(10));
    Version version = lance.commitNext("main", parts);
    scene.bucket.advance(Duration.ofMillis(10));
    return version;
  }

  private List<Version> emptyVersions(int count) {
    List<Version> versions = new ArrayList<>();
    for (int number = 1; number <= count; number++) {
      versions.add(lance.commit(VersionId.onMain(number), List.of()));
      scene.bucket.advance(Duration.ofMillis(10));
    }
    scene.bucket.advance(Duration.ofHours(2));
    return versions;
  }

  private List<String> manifestsRead() {
    return scene.requests.stream()
        .filter(request -> request.matches("READ .*\\.manifest"))
        .map(request -> request.substring("READ ".length()))
        .toList();
  }

  private Map<String, Long> requests() {
    return scene.requests.stream()
        .collect(groupingBy(request -> request.split(" ", 2)[0], counting()));
  }
}

package dev.squire.cleanup;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.RefusedException;
import dev.squire.cleanup.plan.Sweep;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.MemoryStore;
import dev.squire.fake.ScriptedTable;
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
  private final ScriptedTable scripted = new ScriptedTable();
  private final FakeLance lance = scripted.lance;
  private final List<Part> parts = new ArrayList<>();

  @Test
  void theManifestBeforeACompactionVouchesForAllTheOthers() {
    List<Version> appended = append(100);
    Version compacted = compact();
    scripted.bucket.advance(Duration.ofHours(2));

    assertThat(scripted.cleanup().removedFiles()).hasSize(300);

    assertThat(manifestsRead()).containsExactly(compacted.key(), appended.get(99).key());
    assertThat(requests())
        .isEqualTo(Map.of("LIST", 25L, "READ", 15L, "STAT", 7L, "PUT", 9L, "DELETE", 4L));
  }

  @Test
  void aWriteInFlightSendsItThroughNoOlderManifests() {
    append(100);
    compact();
    Part inFlight = lance.write(Part.Kind.DATA, "main");
    scripted.bucket.advance(Duration.ofHours(2));

    assertThat(scripted.cleanup().removedFiles()).hasSize(300);

    assertThat(manifestsRead()).hasSize(2);
    assertThat(inFlight.keys()).allMatch(scripted.bucket::has);
  }

  @Test
  void inACopyWhoseFilesLookYoungerThanTheirManifestsNoFileIsLeftBehind() {
    scripted.oldVersions(30);
    scripted.bucket.keys("data/").forEach(key -> scripted.bucket.put(key, "x"));

    scripted.cleanup();

    assertThat(scripted.bucket.keys("data/")).isEqualTo(lance.head("main").parts().get(0).keys());
  }

  @Test
  void withNothingExpiredOnlyTheHeadIsRead() {
    append(100);
    Version head = compact();

    scripted.cleanup();

    assertThat(manifestsRead()).containsExactly(head.key());
    assertThat(requests()).isEqualTo(Map.of("LIST", 12L, "READ", 3L));
  }

  @Test
  void anHourlyRunReadsOnlyTheNewManifests() {
    append(2);
    scripted.bucket.advance(Duration.ofMinutes(40));
    List<Version> doomed = append(10);
    compact();
    scripted.bucket.advance(Duration.ofMinutes(30));
    append(100);
    scripted.cleanup();
    scripted.bucket.advance(Duration.ofMinutes(35));
    List<Version> fresh = append(10);
    scripted.requests.clear();

    CleanupReport report = scripted.cleanup();

    assertThat(report.removedVersions()).hasSize(11);
    assertThat(doomed.get(9).needs()).noneMatch(scripted.bucket::has);
    assertThat(manifestsRead())
        .containsExactlyInAnyOrderElementsOf(fresh.stream().map(Version::key).toList());
    assertThat(requests())
        .isEqualTo(Map.of("LIST", 25L, "READ", 25L, "STAT", 6L, "PUT", 9L, "DELETE", 4L));
  }

  @Test
  void aBatchOfManifestsListsItsOwnKeysAndNotTheWholeHistory() {
    emptyVersions(3500);

    scripted.cleanup();

    // Four pages to plan, one for temporary manifests, one for each batch, and two last looks.
    assertThat(scripted.requests).filteredOn("LIST _versions/"::equals).hasSize(4 + 1 + 4 + 2);
    assertThat(scripted.versionNumbers()).containsExactly(3500L);
  }

  @Test
  void aManifestThatIsReplacedBetweenTwoBatchesStays() {
    List<Version> versions = emptyVersions(1100);
    scripted.before(
        MemoryStore.Verb.DELETE,
        "_versions/",
        () -> lance.replace(versions.get(1049), scripted.bucket::put));

    scripted.cleanup();

    assertThat(scripted.versionNumbers()).containsExactly(1050L, 1100L);
    assertThat(lance.versions()).allMatch(lance::isWhole);
  }

  @Test
  void aVersionThatBecomesTheHeadBetweenTwoBatchesStays() {
    List<Version> versions = emptyVersions(1100);
    scripted.before(
        MemoryStore.Verb.DELETE,
        "_versions/",
        () -> scripted.bucket.delete(versions.get(1099).key()));

    scripted.cleanup();

    assertThat(scripted.versionNumbers()).containsExactly(1099L);
    assertThat(lance.versions()).allMatch(lance::isWhole);
  }

  @Test
  void aDamagedManifestStopsTheRunOnlyIfItSurvives() {
    List<Version> old = scripted.oldVersions(4);
    scripted.bucket.putUnnoticed(
        old.get(1).key(), new byte[scripted.bucket.content(old.get(1).key()).length]);
    lance.tag("keep", old.get(1).id());

    assertThatThrownBy(scripted::cleanup)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(old.get(1).key());

    scripted.bucket.delete("_refs/tags/keep.json");
    scripted.cleanup();
    assertThat(scripted.versionNumbers()).containsExactly(4L);
    assertThat(old.get(1).parts().get(0).keys())
        .as("nothing vouches for them")
        .allMatch(scripted.bucket::has);
  }

  @Test
  void moreFilesThanOneSweepHoldsAreAllLeftToTheNextRun() {
    lance.commitNext(
        "main",
        Stream.generate(() -> lance.write(Part.Kind.OVERLAY, "main"))
            .limit(Sweep.MAX_ENTRIES + 1)
            .toList());
    scripted.oldVersions(1);
    scripted.undeletable = key -> key.startsWith("data/");
    assertThatThrownBy(scripted::cleanup).isInstanceOf(DeleteException.class);
    assertThat(scripted.bucket.keys(Sweep.DIRECTORY)).hasSize(2);

    scripted.undeletable = key -> false;

    assertThat(scripted.cleanup().removedFiles()).hasSize(Sweep.MAX_ENTRIES + 1);
    assertThat(scripted.bucket.keys(Sweep.DIRECTORY)).isEmpty();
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
    scripted.bucket.advance(Duration.ofMillis(10));
    Version version = lance.commitNext("main", parts);
    scripted.bucket.advance(Duration.ofMillis(10));
    return version;
  }

  private List<Version> emptyVersions(int count) {
    List<Version> versions = new ArrayList<>();
    for (int number = 1; number <= count; number++) {
      versions.add(lance.commit(VersionId.onMain(number), List.of()));
      scripted.bucket.advance(Duration.ofMillis(10));
    }
    scripted.bucket.advance(Duration.ofHours(2));
    return versions;
  }

  private List<String> manifestsRead() {
    return scripted.requests.stream()
        .filter(request -> request.matches("READ .*\\.manifest"))
        .map(request -> request.substring("READ ".length()))
        .toList();
  }

  private Map<String, Long> requests() {
    return scripted.requests.stream()
        .collect(groupingBy(request -> request.split(" ", 2)[0], counting()));
  }
}

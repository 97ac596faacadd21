package dev.squire.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.lance.VersionId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Does what each message advises, to a table whose first version only a clone's pin keeps. */
class CuresIT {
  private final Place source = Place.onDisk();
  private final Place clone = source.sibling("clone.lance");
  private final LanceData table = Lance.V13.create(source, 5);
  private final List<String> cloned = table.read();

  @BeforeEach
  void cloneAndOverwrite() {
    Squire.run("clone", source, clone).succeeded();
    table.overwrite(5, 5).overwrite(10, 5);
  }

  @AfterEach
  void cleanupWorksAndSparesTheClone() {
    Squire.cleanupNow(source).succeeded();
    Squire.cleanupNow(source, "--orphan-age=0s").succeeded();

    assertThat(source.versions()).hasSize(2).startsWith(1L);
    assertThat(Core.verify(source).problems()).isEmpty();
    assertThat(Lance.V13.at(clone).read()).isEqualTo(cloned);
  }

  @ParameterizedTest
  @CsvSource({
    "_squire/table.json, Delete that one file",
    "_squire/orphans.json, Delete that one file",
    "_squire/sweeps/run.json, Delete that one file",
    "_refs/tags/prod.json, delete it if what it names may go"
  })
  void aDamagedFileIsDeleted(String key, String advice) throws IOException {
    Path damaged = Disk.plant(source, key);

    assertRefused(key, advice);
    Files.delete(damaged);
  }

  @Test
  void aDamagedNoticeIsWaitedOut() throws IOException {
    Disk.plant(source, "_squire/notices/run.json");

    assertRefused("Do not delete it", "lapses");
    Disk.age(source, Duration.ofMinutes(71));
  }

  @Test
  void aDamagedPinNeedsNoCure() throws IOException {
    Disk.plant(source, source.pins().get(0).key());
  }

  @Test
  void theIdOfAnotherTableNeedsNoCure() throws IOException {
    Files.writeString(
        source.path().resolve("_squire/table.json"),
        "{\"format\": 1, \"table\": \"0123456789abcdef\"}");
  }

  @Test
  void aLostLedgerLeavesATagThatCanBeReleased() throws IOException {
    String other = Core.pin(source, VersionId.onMain(2), false).id();
    Disk.drop(new Place(source.uri() + "/_squire"));

    assertThat(Squire.cleanupNow(source).succeeded().out()).contains("--release " + other);
    assertThat(source.versions()).containsExactly(1L, 2L, 3L);
    assertThat(
            Squire.run("pins", source, "--release", other, "-o", "json").objects("tagsWithoutPin"))
        .hasSize(1);
  }

  @Test
  void aDamagedManifestIsDeleted() throws IOException {
    Path damaged = Files.writeString(Disk.manifest(source, 2), "damaged");

    assertThat(Squire.cleanupNow(source, "--keep-last=2").exited(3).out())
        .contains("delete it if that version may go");
    Files.delete(damaged);
  }

  @Test
  void aHeadThatLacksAFileIsReplacedByTheLastWholeVersion() throws IOException {
    String file = Disk.readManifest(source, 3).getFragments(0).getFiles(0).getPath();
    Files.delete(source.path().resolve("data/" + file));

    assertRefused("squire verify", "restore that");
    long whole = Squire.run("verify", source, "-o", "json").exited(1).number("lastWholeVersion");
    Squire.run("restore", source, "--version=" + whole, "--expected-head=3").succeeded();
    assertThat(table.read()).contains("5 label5");
  }

  @Test
  void aBranchWithoutItsDirectoryIsDeleted() throws IOException {
    table.atVersion(2).branch("dev");
    Disk.drop(new Place(source.uri() + "/tree"));

    assertRefused("delete the branch");
    Files.delete(source.path().resolve("_refs/branches/dev.json"));
  }

  @Test
  void theStagingManifestOfACatalogThatIsNoLongerUsedIsDeleted() throws IOException {
    Path staging =
        Files.copy(
            Disk.manifest(source, 2), Path.of(Disk.manifest(source, 2) + "-" + UUID.randomUUID()));
    List<String> restore = List.of("restore", source.uri(), "--version=2", "--expected-head=3");

    assertThat(Squire.run(restore).exited(3).err()).contains("delete that file");
    Files.delete(staging);
    Squire.run(restore).succeeded();
  }

  private void assertRefused(String... advice) {
    assertThat(Squire.cleanupNow(source).exited(3).out()).contains(advice);
  }
}

package dev.squire.e2e.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever becomes of its cache, Squire leaves the files that Lance's own cleanup leaves. */
class CacheIT {
  private static final String CACHE = "_squire/usage.cache";
  private static final int TAGGED = 12;

  /** Cleaned twice, and written to since. */
  private static Place original;

  private static byte[] earlierCache;
  private static byte[] foreignCache;

  private final Place ours = Place.onDisk();

  @BeforeAll
  static void writeHistory() throws IOException {
    Place other = Place.onDisk();
    Lance.V13.create(other, 1).appendOneByOne(1, 20);
    Squire.cleanupNow(other, "--keep-last=20").succeeded();
    foreignCache = Files.readAllBytes(other.path().resolve(CACHE));

    original = Place.onDisk();
    LanceData table = churn(Lance.V13.create(original, 10), 5);
    Squire.cleanupNow(original, "--keep-last=20").succeeded();
    earlierCache = Files.readAllBytes(original.path().resolve(CACHE));
    Squire.cleanupNow(churn(table, 5).place(), "--keep-last=39").succeeded();
    assertThat(Files.readAllBytes(original.path().resolve(CACHE))).isNotEqualTo(earlierCache);
    churn(table, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"whole", "lost", "stale", "damaged", "of another table"})
  void leavesTheSameFilesAsLance(String state) throws IOException {
    Place theirs = Place.onDisk();
    Disk.copy(original, ours);
    Disk.copy(original, theirs);
    Path cache = ours.path().resolve(CACHE);
    byte[] whole = Files.readAllBytes(cache);
    switch (state) {
      case "lost" -> Files.delete(cache);
      case "stale" -> Files.write(cache, earlierCache);
      case "damaged" -> {
        Arrays.fill(whole, whole.length / 2, whole.length - 16, (byte) 0);
        Files.write(cache, whole);
      }
      case "of another table" -> Files.write(cache, foreignCache);
      default -> {}
    }
    long oldest = Lance.V13.at(ours).version() - 24;
    List<String> rows = Lance.V13.at(ours).atVersion(oldest).read();

    Squire.cleanupNow(ours, "--keep-last=25").succeeded();
    Lance.V7.at(theirs).atVersion(oldest).cleanup();

    SortedMap<String, Long> left = ours.lanceObjects();
    assertThat(left)
        .isEqualTo(theirs.lanceObjects())
        .hasSizeLessThan(original.lanceObjects().size());
    assertThat(Lance.V13.at(ours).atVersion(oldest).read()).isEqualTo(rows);
  }

  @Test
  void aManifestThatIsReplacedUnderItsNameKeepsItsNewFiles() throws IOException {
    Disk.copy(original, ours);
    LanceData tagged = Lance.V13.at(ours).atVersion(TAGGED).tag("keep");
    List<String> rows = tagged.read();
    String name = Disk.readManifest(ours, TAGGED).getFragments(0).getFiles(0).getPath();
    String twin = "f" + name.substring(1);
    Path data = ours.path().resolve("data");
    Files.copy(data.resolve(name), data.resolve(twin));
    Disk.editManifest(
        ours, TAGGED, manifest -> manifest.getFragmentsBuilder(0).getFilesBuilder(0).setPath(twin));

    Squire.cleanupNow(ours, "--orphan-age=0s").succeeded();

    assertThat(ours.versions()).hasSize(2);
    assertThat(tagged.read()).isEqualTo(rows);
  }

  @Test
  void aLaterRunOnS3ReadsOnlyTheNewManifests() {
    Place place = Place.onMinio();
    LanceData table = churn(Lance.V13.create(place, 10), 6);
    Squire.cleanupNow(place, "--keep-last=22").succeeded();
    churn(table, 1);
    List<FaultProxy.Request> requests = new CopyOnWriteArrayList<>();

    try (FaultProxy proxy =
        new FaultProxy(
            request -> {
              requests.add(request);
              return null;
            })) {
      assertThat(
              Squire.cleanupNow(proxy.variables(), place, "--keep-last=22")
                  .number("versionsRemoved"))
          .isEqualTo(4);
    }

    assertThat(requests)
        .filteredOn(
            request -> request.method().equals("GET") && request.target().endsWith(".manifest"))
        .hasSize(4);
    assertThat(requests).hasSize(62);
  }

  /** Four versions a round, whose files are free after the next. */
  private static LanceData churn(LanceData table, int rounds) {
    for (int round = 0; round < rounds; round++) {
      table.overwrite(0, 10).append(10, 5).delete("id = 3").append(20, 1 + round);
    }
    return table;
  }
}

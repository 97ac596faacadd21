package dev.squire.e2e.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestScan;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.store.ForwardingStore;
import dev.squire.store.ObjectStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Squire learns from the tails of real Lance's manifests is what they hold. */
@Tag("slow")
class AppendsIT {
  private record Needs(ManifestFile file, Optional<Instant> commitTime, Set<FileReference> files) {}

  private final Place place = Place.onDisk();
  private final List<Integer> reads = new CopyOnWriteArrayList<>();

  /** The oldest keeps its transactions apart, so each takes a request of its own. */
  @ParameterizedTest
  @CsvSource({"V0_38, false, 11", "V13, false, 6", "NEWEST, false, 6", "NEWEST, true, 6"})
  void findsWhatWholeManifestsNeed(Lance lance, boolean stableRowIds, int requestsForSixAppends) {
    (lance == Lance.NEWEST ? lance : Lance.V0_38)
        .at(place)
        .create(900, Map.of("rowsPerFragment", 1, "stableRowIds", stableRowIds));
    LanceData data = lance.at(place).append(1000, 5).index("BTREE").appendOneByOne(1010, 7);
    long appended = data.version();
    data.delete("id = 1000").atVersion(appended).restore();
    data.appendOneByOne(1020, 2).update(1001, 1).update(1002, 1).appendOneByOne(1030, 2);
    long beforeOverwrite = data.version();
    data.overwrite(0, 1).atVersion(beforeOverwrite).restore();
    data.appendOneByOne(1040, 2).atVersion(beforeOverwrite).restore();
    data.appendOneByOne(1050, 3);

    try (Table table = new Table(counting(place.open()), Environment.system())) {
      List<ManifestFile> files = table.versions(VersionId.MAIN);
      List<Needs> whole = files.stream().map(table::read).map(AppendsIT::needsOf).toList();
      assertThat(scan(table, files)).isEqualTo(whole);
      for (int from = 0; from + 4 <= files.size(); from++) {
        assertThat(scan(table, files.subList(from, from + 4)))
            .isEqualTo(whole.subList(from, from + 4));
      }

      reads.clear();
      scan(table, files.subList((int) appended - 6, (int) appended));
      assertThat(reads).hasSize(requestsForSixAppends).filteredOn(size -> size > 4096).hasSize(2);
    }
  }

  private static Needs needsOf(Manifest manifest) {
    return new Needs(manifest.file(), manifest.commitTime(), Set.copyOf(manifest.filesToKeep()));
  }

  private static List<Needs> scan(Table table, List<ManifestFile> files) {
    List<Needs> found = new ArrayList<>();
    ManifestScan.Listener listener =
        new ManifestScan.Listener() {
          @Override
          public void read(ManifestFile file, Optional<Instant> commitTime) {
            found.add(new Needs(file, commitTime, new HashSet<>()));
          }

          @Override
          public void needed(List<FileReference> references, int first, int last) {
            found.subList(first, last + 1).forEach(needs -> needs.files().addAll(references));
          }

          @Override
          public void missed(ManifestFile file, RefusedException why) {
            throw why;
          }
        };
    ManifestScan.runAcrossAppends(table, files, Set.of(), listener, Progress.NONE);
    return found;
  }

  private ObjectStore counting(ObjectStore store) {
    return new ForwardingStore(store) {
      @Override
      public Optional<byte[]> read(String key, long offset, int length) {
        Optional<byte[]> content = super.read(key, offset, length);
        reads.add(content.orElseThrow().length);
        return content;
      }
    };
  }
}

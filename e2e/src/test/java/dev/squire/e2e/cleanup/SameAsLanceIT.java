package dev.squire.e2e.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Keeping only the head, Squire and Lance's own cleanup leave the same files. */
class SameAsLanceIT {
  @ParameterizedTest
  @CsvSource({"V13,false", "V13,true", "V7,false", "V0_38,true"})
  void leavesTheSameFilesAndRows(Lance lance, boolean oldNames) throws IOException {
    Place ours = Place.onDisk();
    LanceData table = eventfulHistory(lance.at(ours).create(300, Map.of("oldNames", oldNames)));
    List<String> rows = table.read();
    List<String> answers = table.query();
    Place theirs = Place.onDisk();
    Disk.copy(ours, theirs);
    SortedMap<String, Long> before = ours.objects();
    int versions = ours.versions().size();

    Ended dry = Squire.cleanupNow(ours, "--dry-run").succeeded();
    assertThat(ours.objects()).isEqualTo(before);
    Ended real = Squire.cleanupNow(ours).succeeded();
    lance.at(theirs).cleanup();

    assertThat(ours.lanceObjects()).isEqualTo(theirs.objects());
    assertThat(table.read()).isEqualTo(rows).isNotEmpty();
    assertThat(table.query()).isEqualTo(answers);
    before.keySet().removeAll(ours.objects().keySet());
    assertThat(before.keySet())
        .extracting(key -> key.substring(0, key.indexOf('/')))
        .contains("data", "_deletions", "_indices", "_transactions", "_versions");
    assertThat(real.number("versionsRemoved")).isEqualTo(versions - 1);
    assertThat(real.number("filesRemoved")).isEqualTo(before.size());
    assertThat(real.number("bytesRemoved"))
        .isEqualTo(before.values().stream().mapToLong(n -> n).sum());
    assertThat(dry.out().replace("\"dryRun\": true", "\"dryRun\": false")).isEqualTo(real.out());
    try (Stream<Path> all = Files.walk(ours.path().resolve("_indices"))) {
      assertThat(all.filter(Files::isDirectory))
          .allSatisfy(directory -> assertThat(directory).isNotEmptyDirectory());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"V13", "V7"})
  void leavesNothingForLanceToCleanOnS3(Lance lance) {
    Place place = Place.onMinio();
    LanceData table = eventfulHistory(lance.create(place, 300));
    List<String> rows = table.read();
    List<String> answers = table.query();

    Squire.cleanupNow(place).succeeded();
    SortedMap<String, Long> left = place.objects();
    table.cleanup();

    assertThat(place.objects()).isEqualTo(left);
    assertThat(place.versions()).hasSize(1);
    assertThat(table.read()).isEqualTo(rows);
    assertThat(table.query()).isEqualTo(answers);
  }

  private static LanceData eventfulHistory(LanceData table) {
    table.append(300, 20).index("BTREE").delete("id < 5").overwrite(0, 400);
    table.appendOneByOne(400, 5).index("BTREE").index("BITMAP").index("IVF_PQ");
    table.delete("id >= 20 AND id < 90").update(100, 10).append(500, 30).delete("id = 95");
    // Twice, because LanceDB's cleanup compacts first, and must find nothing left to do.
    return table.compact().compact();
  }
}

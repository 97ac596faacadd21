package dev.squire.e2e.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cleanup that does not list the data of a table that Lance wrote. */
@Tag("slow")
class RoutineRunIT {
  private final Place ours = Place.onDisk();

  @Test
  void leavesAndReportsTheSameAsAFullSweep() throws IOException {
    LanceData table = rewrite(Lance.NEWEST.at(ours).create(10, Map.of("blobs", true)), 10);
    // Writes in flight, which make the table a large one.
    for (int i = 0; i < 1000; i++) {
      Disk.plant(ours, "data/unfinished" + i + ".lance");
    }
    assertThat(Squire.run("cleanup", ours, "-o", "json").succeeded().json().has("routine"))
        .isFalse();
    List<String> rows = rewrite(table, 20).read();
    Place theirs = Place.onDisk();
    Disk.copy(ours, theirs);

    JsonNode routine = Squire.cleanupNow(ours).succeeded().json();
    JsonNode full = Squire.cleanupNow(theirs, "--full-sweep").succeeded().json();

    assertThat(routine.path("routine").asBoolean()).isTrue();
    assertThat(full.has("routine")).isFalse();
    assertThat(routine.get("removedByKind")).isEqualTo(full.get("removedByKind"));
    assertThat(routine.get("removedByKind").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder("manifest", "transaction", "data", "blob", "deletion", "index");
    assertThat(ours.lanceObjects()).isEqualTo(theirs.lanceObjects());
    assertThat(Lance.NEWEST.at(ours).read()).isEqualTo(rows);

    assertThat(Squire.cleanupNow(ours, "--orphan-age=0s").number("filesRemoved")).isEqualTo(1000);
  }

  private static LanceData rewrite(LanceData table, int firstId) {
    return table
        .perform("append", Map.of("from", firstId, "count", 10, "blobs", true))
        .index("BTREE")
        .delete("id = " + firstId)
        .compact();
  }
}

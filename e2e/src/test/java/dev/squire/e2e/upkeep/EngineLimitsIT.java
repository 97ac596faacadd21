package dev.squire.e2e.upkeep;

import static dev.squire.upkeep.Work.COMPACTION;
import static dev.squire.upkeep.Work.INDEXING;
import static dev.squire.upkeep.Work.ROW_EXPIRY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.upkeep.EngineLimits;
import dev.squire.upkeep.Work;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The proof behind {@link EngineLimits#PROVEN}. Lance 13 makes each table, and judges the result.
 */
class EngineLimitsIT {
  private static final Set<Work> ALL = Set.of(COMPACTION, INDEXING, ROW_EXPIRY);

  /** Once before the new rows are in the indexes, and once after. */
  private static final List<Work> TWICE_COMPACTED =
      List.of(COMPACTION, INDEXING, ROW_EXPIRY, COMPACTION);

  private static final String SCALAR = "BTREE BITMAP LABEL_LIST FULL_TEXT";
  private static final String SCALAR_TRAITS = "BTree,Bitmap,LabelList,Inverted";
  private static final List<String> EXPIRE =
      List.of("--column=seen", "--older-than=1d", "--filter=id >= 690 OR id = 17");

  /**
   * @param recipe index kinds in upper case, and options of the writer
   * @param proven the work that must succeed; all other work must be refused
   */
  record Case(String recipe, String traits, Set<Work> proven) {}

  static List<Case> cases() {
    return List.of(
        new Case(SCALAR + " IVF_PQ", SCALAR_TRAITS + ",Vector,IVF_PQ,file format 2.2", ALL),
        new Case("PHRASES HNSW_SQ optimized 2.1", "IVF_HNSW_SQ,file format 2.1", ALL),
        new Case("NGRAMS IVF_FLAT 2.0", "IVF_FLAT,file format 2.0", ALL),
        new Case("HNSW_PQ", "IVF_HNSW_PQ", ALL),
        new Case("cloned BTREE IVF_PQ", "base paths", ALL),
        new Case(SCALAR + " IVF_PQ cloned", "inherited indexes", Set.of(INDEXING, ROW_EXPIRY)),
        new Case(SCALAR + " IVF_PQ stableRowIds", "stable row ids", Set.of(COMPACTION, ROW_EXPIRY)),
        new Case("BTREE IVF_PQ blobs", "blob columns", Set.of(INDEXING, ROW_EXPIRY)),
        new Case("BTREE oldBlobs 2.1", "blob columns", Set.of(INDEXING, ROW_EXPIRY)),
        new Case("IVF_RQ", "Vector format 2,IVF_RQ", Set.of(ROW_EXPIRY)),
        new Case("FM", "", Set.of()),
        new Case("FULL_TEXT_ICU", "", Set.of()),
        new Case("FULL_TEXT_BLOCKS", "", Set.of()),
        new Case("BTREE memwal", "", Set.of()));
  }

  @Test
  void everyEntryHasItsCase() {
    Map<String, Set<Work>> shown = new HashMap<>();
    cases().stream()
        .filter(tested -> !tested.proven().isEmpty())
        .forEach(
            tested ->
                List.of(tested.traits().split(","))
                    .forEach(trait -> shown.put(trait, tested.proven())));

    assertThat(EngineLimits.PROVEN).isEqualTo(shown);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void provenWorkKeepsRowsAndIndexedAnswersAndOtherWorkIsRefused(Case tested) throws IOException {
    LanceData table = make(List.of(tested.recipe().split(" ")));
    Place place = table.place();
    if (tested.proven().isEmpty()) {
      ALL.forEach(work -> assertRefused(place, work));
      assertThat(Squire.cleanupNow(place).succeeded().number("versionsRemoved")).isPositive();
      return;
    }
    Place twin = place.sibling("twin.lance");
    Disk.copy(place, twin);
    LanceData expected = Lance.V13.at(twin);

    for (Work work : tested.proven().equals(ALL) ? TWICE_COMPACTED : List.of(Work.values())) {
      if (!tested.proven().contains(work)) {
        assertRefused(place, work);
        continue;
      }
      if (work == INDEXING) {
        run(place, work).succeeded();
        assertThat(table.ask("unindexed", Map.of()).getAsJsonObject().asMap().values())
            .isNotEmpty()
            .allMatch(rows -> rows.getAsLong() == 0);
        assertSame(table, expected);
        Squire.run("index", place, "--max-segments=1").succeeded();
      } else if (work == ROW_EXPIRY) {
        assertThat(run(place, work).succeeded().number("rowsDeleted")).isEqualTo(11);
        expected.delete("id >= 690 OR id = 17");
      } else {
        assertThat(run(place, work).succeeded().number("fragmentsRemoved")).isPositive();
      }
      assertSame(table, expected);
    }
    Core.cleanup(place);
    assertSame(table, expected);
    assertSame(table.compact(), expected);
  }

  @Test
  void refusesAWriterFlagThatTheEngineWouldDrop() throws IOException {
    Place place = Lance.V13.create(Place.onDisk(), 5).append(5, 5).place();
    Disk.editManifest(place, 2, manifest -> manifest.setWriterFeatureFlags(1 << 15));

    ALL.forEach(work -> assertThat(assertRefused(place, work).err()).contains("feature flag 15"));
  }

  private static LanceData make(List<String> recipe) {
    Map<String, Object> options = new HashMap<>(Map.of("tags", true, "text", true, "seen", true));
    recipe.forEach(word -> options.put(word.contains(".") ? "fileFormat" : word, word));
    BiFunction<Integer, Integer, Map<String, Object>> rows =
        (from, count) -> {
          Map<String, Object> request = new HashMap<>(options);
          request.putAll(Map.of("from", from, "count", count));
          return request;
        };
    LanceData table =
        Lance.V13.at(Place.onDisk()).create(300, options).perform("append", rows.apply(300, 200));
    for (String word : recipe) {
      if (word.matches("[A-Z_]+")) {
        table.index(word);
      } else if (word.equals("cloned")) {
        Place clone = table.place().sibling("clone.lance");
        table.tag("base").perform("clone", Map.of("target", clone.uri(), "tag", "base"));
        table = Lance.V13.at(clone);
      }
    }
    table.perform("append", rows.apply(500, 100));
    if (recipe.contains("optimized")) {
      table.compact();
    }
    // Rows 30 to 44 take the values of others, so that an index entry that outlives its row shows.
    options.put("valuesAhead", 1000);
    table.perform("upsert", rows.apply(30, 15));
    options.remove("valuesAhead");
    table.perform("append", rows.apply(600, 100)).delete("id >= 150 AND id < 180");
    return recipe.contains("memwal") ? table.perform("memwal", rows.apply(700, 5)) : table;
  }

  private static Ended run(Place place, Work work) {
    return switch (work) {
      case COMPACTION -> Squire.run("compact", place, "-o", "json");
      case INDEXING -> Squire.run("index", place, "-o", "json");
      case ROW_EXPIRY -> Squire.run("expire-rows", place, EXPIRE, "-o", "json");
    };
  }

  private static Ended assertRefused(Place place, Work work) {
    SortedMap<String, Long> before = place.lanceObjects();
    Ended refused = run(place, work).exited(3);
    assertThat(refused.out()).contains(EngineLimits.UNPROVEN);
    assertThat(place.lanceObjects()).isEqualTo(before);
    return refused;
  }

  private static void assertSame(LanceData table, LanceData expected) {
    assertThat(table.read()).isEqualTo(expected.read());
    assertThat(table.query()).isEqualTo(expected.query());
  }
}

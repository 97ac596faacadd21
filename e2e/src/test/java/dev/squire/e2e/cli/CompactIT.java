package dev.squire.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompactIT {
  @ParameterizedTest
  @CsvSource({
    "V13,IVF_PQ,MINIO,false",
    "V13,HNSW_SQ,DISK,false",
    "V13,IVF_PQ,DISK,true",
    "V0_38,IVF_PQ,DISK,false"
  })
  void keepsRowsAndIndexedAnswers(
      Lance lance, String vectorIndex, Place.Kind store, boolean stableRowIds) {
    Place place = store.create();
    LanceData table = lance.at(place).create(300, Map.of("stableRowIds", stableRowIds));
    table.append(300, 100).append(400, 100).index("BTREE").index(vectorIndex).index("BITMAP");
    if (lance == Lance.V13) {
      table.index("FULL_TEXT");
    }
    table.appendOneByOne(500, 4).delete("id >= 150 AND id < 180");
    List<String> rows = table.read();
    List<String> answers = table.query();

    Ended dry = Squire.run("compact", place, "--dry-run", "-o", "json").succeeded();
    Ended real = Squire.run("compact", place, "-o", "json").succeeded();
    Core.cleanup(place);

    // Indexed and unindexed fragments cannot share one.
    assertThat(List.of(real.number("fragmentsRemoved"), real.number("fragmentsAdded")))
        .containsExactly(7L, 2L);
    assertThat(dry.out().replace("\"dryRun\": true", "\"dryRun\": false")).isEqualTo(real.out());
    assertThat(place.objects().keySet()).filteredOn(key -> key.startsWith("data/")).hasSize(2);
    assertThat(table.read()).isEqualTo(rows);
    assertThat(table.query()).isEqualTo(answers);

    SortedMap<String, Long> compacted = place.objects();
    assertThat(Squire.run("compact", place).succeeded().out()).contains("Nothing to compact");
    assertThat(place.objects())
        .isEqualTo(compacted)
        .noneSatisfy((key, size) -> assertThat(key).contains("pin"));
    assertThat(table.append(600, 1).compact().read()).hasSize(rows.size() + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"IVF_RQ", "IVF_FLAT", "FULL_TEXT_ICU", "FULL_TEXT_BLOCKS"})
  void refusesAnIndexThatTheEngineIsNotProvenOn(String index) {
    Place place = Lance.V13.create(Place.onDisk(), 300).append(300, 300).index(index).place();
    SortedMap<String, Long> before = place.lanceObjects();

    assertThat(Squire.run("compact", place).exited(3).err())
        .contains(index.toLowerCase(Locale.ROOT), "not proven");

    assertThat(place.lanceObjects()).isEqualTo(before);
    assertThat(Core.cleanup(place).removedVersions()).hasSize(2);
  }

  @Test
  void refusesAWriterFlagThatTheEngineWouldDrop() throws IOException {
    Place place = Lance.V13.create(Place.onDisk(), 5).append(5, 5).place();
    Disk.editManifest(place, 2, manifest -> manifest.setWriterFeatureFlags(1 << 15));

    assertThat(Squire.run("compact", place).exited(3).err()).contains("feature flag 15");
    assertThat(place.versions()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pin", "branch"})
  void refusesToSetOffAnAutoCleanupThatCouldDoHarm(String victim) {
    Place place = Place.onDisk();
    LanceData table =
        Lance.V7
            .create(place, 5)
            .append(5, 5)
            .config(Map.of("lance.auto_cleanup.interval", "1000"));
    if (victim.equals("branch")) {
      table.branch("dev");
    } else {
      place.with(
          found ->
              new Pins(found)
                  .place(
                      found.versions("main").get(0),
                      new PinRequest("test", "quiet", false, null, false)));
    }

    assertThat(Squire.run("compact", place).exited(3).err()).contains("auto-cleanup", victim);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000", "6"})
  void aDeleteAndACleanupDuringTheRewriteBringNoRowBack(String autoCleanupInterval) {
    Place place = Place.onMinio();
    LanceData table = Lance.V13.create(place, 10).append(10, 10);
    // The first of the compaction's two commits is version 6.
    Lance.V7
        .at(place)
        .config(
            Map.of(
                "lance.auto_cleanup.interval",
                autoCleanupInterval,
                "lance.auto_cleanup.older_than",
                "0s"));
    AtomicBoolean raced = new AtomicBoolean();
    Function<FaultProxy.Request, FaultProxy.Answer> race =
        request -> {
          if (request.method().equals("PUT")
              && request.target().contains("/data/")
              && !raced.getAndSet(true)) {
            table.delete("id = 1").append(20, 1);
            Core.cleanup(place);
          }
          return null;
        };

    try (FaultProxy proxy = new FaultProxy(race)) {
      assertThat(
              Squire.run(proxy.variables(), "compact", place, "--no-tag", "-o", "json")
                  .succeeded()
                  .number("rowsRewritten"))
          .isEqualTo(19);
    }

    assertThat(raced).isTrue();
    assertThat(table.read()).hasSize(20).doesNotContain("1 label1");
  }

  @Test
  void onlyACommandThatCommitsLoadsTheNativeLibrary() {
    Place place = Lance.V13.create(Place.onDisk(), 5).append(5, 5).place();
    Map<String, String> logged = Map.of("SQUIRE_JAVA_OPTS", "-Xlog:library:stderr");
    for (String command :
        List.of("versions", "pins", "files", "verify", "cleanup", "compact --dry-run")) {
      assertThat(Squire.launch(logged, List.of(command.split(" ")), place).succeeded().err())
          .doesNotContain("lance_jni");
    }
    assertThat(Squire.launch(logged, "hold", place, "--", "true").succeeded().err())
        .doesNotContain("lance_jni");
    assertThat(Squire.launch(logged, "compact", place).succeeded().err()).contains("lance_jni");
  }
}

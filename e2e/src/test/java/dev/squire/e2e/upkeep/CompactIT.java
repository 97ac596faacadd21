package dev.squire.e2e.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.lance.DirectoryLayout;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class CompactIT {
  @ParameterizedTest
  @CsvSource({"V13,MINIO,python", "V0_38,DISK,bundled"})
  void doesWhatItsDryRunSaidAndThenRests(Lance lance, Place.Kind store, String engine) {
    Place place = store.create();
    LanceData table =
        lance
            .create(place, 300)
            .append(300, 100)
            .append(400, 100)
            .index("BTREE")
            .index("IVF_PQ")
            .index("BITMAP");
    table.appendOneByOne(500, 4).delete("id >= 150 AND id < 180");
    List<String> rows = table.read();
    List<String> answers = table.query();

    List<String> flags = List.of("--engine", engine, "-o", "json");
    Ended dry = Squire.run("compact", place, "--dry-run", flags).succeeded();
    Ended real = Squire.run("compact", place, flags).succeeded();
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

  @Test
  void mergesAroundALargeFragmentWithoutRewritingIt() {
    Place place = Place.onDisk();
    LanceData table =
        Lance.V13
            .create(place, 2)
            .append(2, 5000)
            .append(5002, 2)
            .append(5004, 2)
            .index("BTREE")
            .index("IVF_PQ");
    List<String> answers = table.query();

    assertThat(Squire.run("compact", place, "-o", "json").succeeded().number("rowsRewritten"))
        .isEqualTo(6);

    assertThat(table.query()).isEqualTo(answers);
    assertThat(table.delete("id = 5003").read())
        .hasSize(5005)
        .contains("5002 label4")
        .doesNotContain("5003 label5");
  }

  @Test
  void keepsToItsBudgetAndSaysWhenThatIsTooSmall() {
    Place place = Place.onDisk();
    List<String> rows = Fixtures.fragmentsOfTen(place, 8).read();

    Ended tooSmall = Squire.run("compact", place, "--max-bytes=100", "-o", "json").succeeded();
    assertThat(Squire.run("compact", place, "--max-bytes=100").out())
        .contains("too small", "Raise");
    assertThat(place.versions()).hasSize(8);

    long budget = tooSmall.number("budgetNeeded");
    Ended partial = Squire.run("compact", place, "--max-bytes=" + budget, "-o", "json").succeeded();
    assertThat(partial.number("bytesRewritten")).isBetween(1L, budget);
    assertThat(partial.number("bytesLeft")).isPositive();
    assertThat(Lance.V13.at(place).read()).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource({
    "compact,--max-bytes=lots,500Mi",
    "compact,--max-bytes=0,above zero",
    "compact,--target-rows=0,from 1",
    "index,--max-segments=0,1 or more"
  })
  void aBadLimitNamesAGoodOne(String command, String flag, String cure) {
    assertThat(Squire.run(command, Place.onDisk(), flag).exited(2).err()).contains(cure);
  }

  @Test
  void aKillLosesOnlyTheBatchUnderWay() {
    Place place = Place.onMinio();
    LanceData table = Fixtures.fragmentsOfTen(place, 6).index("BTREE");
    List<String> rows = table.read();
    List<String> flags = List.of("--target-rows=20", "--batch-bytes=1", "-o", "json");
    AtomicInteger dataFiles = new AtomicInteger();
    CompletableFuture<Child> child = new CompletableFuture<>();
    try (FaultProxy proxy =
        new FaultProxy(
            request -> {
              if (request.writes("data/") && dataFiles.incrementAndGet() == 3) {
                child.join().kill();
              }
              return null;
            })) {
      child.complete(Squire.start(proxy.variables(), "compact", place, flags));
      child.join().await(Duration.ofMinutes(1)).exited(137);
    }

    assertThat(table.read()).isEqualTo(rows);
    assertThat(Squire.run("compact", place, flags).succeeded().number("fragmentsRemoved"))
        .isEqualTo(2);
    assertThat(table.read()).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pin", "branch"})
  void refusesToSetOffAnAutoCleanupThatCouldDoHarm(String victim) {
    Place place = Place.onDisk();
    LanceData table =
        Lance.V7.create(place, 5).append(5, 5).config(Map.of("lance.auto_cleanup.interval", "1"));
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

  @Test
  void compactsUnderAnAutoCleanupAtEveryCommitThatCanDoNoHarm() {
    Place place = Fixtures.fragmentsOfTen(Place.onDisk(), 2).place();
    Lance.V7.at(place).config(Map.of("lance.auto_cleanup.interval", "1"));

    assertThat(Squire.run("compact", place, "-o=json").succeeded().number("fragmentsRemoved"))
        .isEqualTo(2);
  }

  /** Version 4 reserves ids. Without a second reservation, version 5 is the result. */
  @ParameterizedTest
  @CsvSource({"python,4", "python,5", "bundled,4", "bundled,5"})
  void setsOffNoAutoCleanup(String engine, String interval) {
    Place place = Fixtures.fragmentsOfTen(Place.onDisk(), 2).place();
    Lance.V7
        .at(place)
        .config(
            Map.of("lance.auto_cleanup.interval", interval, "lance.auto_cleanup.older_than", "0s"));

    Squire.run("compact", place, "--engine", engine).succeeded();

    assertThat(place.versions()).startsWith(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void refusesATableWhoseWritersCommitThroughACatalog() throws IOException {
    Place place = Fixtures.fragmentsOfTen(Place.onDisk(), 2).place();
    Disk.plant(place, Fixtures.manifest(3) + "-" + UUID.randomUUID());

    assertThat(Squire.run("compact", place).exited(3).err()).contains("catalog");
  }

  @Test
  void movesTheVersionHintToItsCommit() throws IOException {
    Place place = Fixtures.fragmentsOfTen(Place.onDisk(), 2).place();
    Path hint = place.path().resolve(DirectoryLayout.VERSION_HINT);
    Files.writeString(hint, "{\"version\":2}");

    Squire.run("compact", place).succeeded();

    assertThat(hint).hasContent("{\"version\":4}");
  }

  @Test
  void listsThePinsOnceBeforeItsWorkAndOnceBeforeItsCommit() {
    Place place = Fixtures.fragmentsOfTen(Place.onMinio(), 2).place();
    List<String> requests = new CopyOnWriteArrayList<>();

    try (FaultProxy proxy =
        new FaultProxy(
            request -> {
              requests.add(request.method() + " " + request.target());
              return null;
            })) {
      Squire.run(proxy.variables(), "compact", place).succeeded();
    }
    assertThat(requests).filteredOn(request -> request.contains("_squire%2Fpins%2F")).hasSize(2);
    assertThat(requests)
        .as("the pin is not renewed")
        .filteredOn(request -> request.matches("PUT .*/_squire/pins/.*"))
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"compact", "restore --version=1 --expected-head=2"})
  void removesTheTagOfAWorkerThatWasKilled(String command) throws IOException {
    Place place = Fixtures.fragmentsOfTen(Place.onDisk(), 2).place();
    place.with(
        table ->
            new Pins(table)
                .place(
                    table.versions("main").get(0),
                    new PinRequest("maintenance", "dead", true, Duration.ofMinutes(5), true)));
    Disk.age(place, Duration.ofMinutes(6));

    Squire.run(List.of(command.split(" ")), place).succeeded();

    assertThat(place.objects().keySet()).noneMatch(key -> key.contains("pin"));
  }
}

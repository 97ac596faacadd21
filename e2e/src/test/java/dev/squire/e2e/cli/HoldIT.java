package dev.squire.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.squire.e2e.cluster.ConcurrentTest;
import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import dev.squire.lance.VersionId;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class HoldIT {
  private static final int ROWS = 3000;

  @ParameterizedTest
  @EnumSource
  void withoutALeaseCleanupBreaksARunningScan(Place.Kind store) {
    LanceData table = scanOfVersionOneUnderWay(store.create());

    Squire.cleanupNow(table.place()).succeeded();

    assertThatThrownBy(() -> table.ask("finishScan", Map.of()))
        .hasMessageFindingMatch("(?i)not ?found");
  }

  @ParameterizedTest
  @EnumSource
  void withALeaseTheScanReadsEveryRow(Place.Kind store) {
    LanceData table = scanOfVersionOneUnderWay(store.create());
    Place place = table.place();
    table.append(1, 1);

    try (Child reader = holding(place, "--version", 1)) {
      assertThat(Squire.cleanupNow(place).succeeded().number("versionsRemoved")).isEqualTo(1);
      assertThat(table.ask("finishScan", Map.of()).asInt()).isEqualTo(ROWS);

      reader.signal("TERM");
      reader.await(Duration.ofSeconds(30));
    }
    assertThat(place.objects().keySet()).noneMatch(key -> key.contains("pin"));
    Squire.cleanupNow(place).succeeded();
    assertThat(place.versions()).containsExactly(3L);
  }

  @ConcurrentTest
  void aPinIsRenewedWhileItsHolderLivesAndLapsesWhenItIsKilled() {
    Place place = Lance.V13.create(Place.onMinio(), 5).append(5, 5).place();
    try (Child reader = holding(place, "--version", 1, "--ttl", "12s", "--holder", "trainer/0 é")) {
      Instant firstExpiry = pinWrittenAt(place).plusSeconds(12);
      awaitRenewalAfter(firstExpiry.plusSeconds(1), place); // S3 rounds times down to the second.
      assertThat(Squire.cleanupNow(place).succeeded().out()).contains("pin:trainer/0 é");
      assertThat(reader.process().isAlive()).isTrue();
    }

    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> !Core.cleanup(place).removedVersions().isEmpty());
    assertThat(place.objects().keySet()).noneMatch(key -> key.contains("pin"));
  }

  @ParameterizedTest
  @EnumSource
  void aLeasedVersionSurvivesAWritersAutoCleanup(Lance writer) {
    Map<String, String> everyCommit =
        Map.of("lance.auto_cleanup.interval", "1", "lance.auto_cleanup.older_than", "0s");
    Place place = Place.onDisk();
    LanceData table = writer.create(place, 10);
    Pin pin = Core.pin(place, VersionId.onMain(1), false);
    Lance.V7.at(place).config(everyCommit);

    table.overwrite(100, 1).append(101, 1).append(102, 1);
    assertThat(table.atVersion(1).read()).hasSize(10);

    Core.release(place, pin);
    table.append(103, 1).append(104, 1);
    assertThat(place.versions()).doesNotContain(1L);
  }

  @ConcurrentTest
  void theCommandGetsItsVersionItsArgumentsAndItsExitCode() {
    LanceData table = Lance.V13.create(Place.onDisk(), 5).append(5, 5).tag("prod");
    Instant then = Instant.now();
    table.append(10, 5).atVersion(1).branch("dev");
    List<String> echo =
        List.of(
            "--",
            "sh",
            "-c",
            "echo \"$SQUIRE_BRANCH $SQUIRE_VERSION $0 $1\"; exit 7",
            "@x",
            "--tag");
    Place place = table.place();

    assertThat(Squire.run("hold", place, echo).exited(7).out()).isEqualTo("main 3 @x --tag\n");
    assertThat(Squire.run("hold", place, "--tag", "prod", echo).out()).startsWith("main 2");
    assertThat(Squire.run("hold", place, "--as-of", then, echo).out()).startsWith("main 2");
    assertThat(Squire.run("hold", place, "--branch", "dev", echo).out()).startsWith("dev 1");
    assertThat(Squire.run("hold", place, "--", "no-such-program").exited(1).err())
        .contains("no-such-program");
    assertThat(place.objects().keySet()).noneMatch(key -> key.contains("pin"));
  }

  @ConcurrentTest
  void theCommandInheritsTheCallersEnvironmentAndNotTheLaunchers() {
    Place place = Lance.V13.create(Place.onDisk(), 5).place();
    Map<String, String> callers = Map.of("LC_ALL", "C", "classes", "10", "name", "mine");

    Ended ended =
        Squire.launch(callers, "hold", place, "--", "sh", "-c", "echo $LC_ALL $classes $name");

    assertThat(ended.exited(0).out()).isEqualTo("C 10 mine\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Execution(ExecutionMode.CONCURRENT)
  void aReaderBehindAWrapperHasTimeToEndUnderItsPin(boolean wrapperGoesFirst) throws IOException {
    Place place = Lance.V13.create(Place.onDisk(), 5).place();
    Path reader =
        Files.writeString(
            Tools.scratch("reader").resolve("reader.sh"),
            """
    save() {
              echo saving
              until [ -e "$0.go" ]; do sleep 0.1; done
              echo "saved under $(ls "$1/_squire/pins" | wc -l)"
            }
            trap 'save "$1"; exit' TERM
            echo reading
    while :; do sleep 0.1; done
    """);

    try (Child held =
        Squire.start(
            Map.of(),
            "hold",
            place,
            "--duration=8s",
            "--",
            "sh",
            "-c",
            "sh \"$0\" \"$1\"; exit",
            reader,
            place.path())) {
      await().atMost(Duration.ofMinutes(1)).until(() -> held.out().contains("reading"));
      // Squire looks for the wrapper's children more often than it renews.
      awaitRenewalAfter(pinWrittenAt(place), place);
      awaitRenewalAfter(pinWrittenAt(place), place);
      if (wrapperGoesFirst) {
        held.process().children().forEach(ProcessHandle::destroy);
      } else {
        held.signal("TERM");
      }

      await().atMost(Duration.ofMinutes(1)).until(() -> held.out().contains("saving"));
      awaitRenewalAfter(pinWrittenAt(place), place);
      Files.createFile(Path.of(reader + ".go"));

      assertThat(held.await(Duration.ofSeconds(30)).out()).contains("saved under 1");
    }
  }

  @ConcurrentTest
  void aVersionThatIsGoneOrNotThereYetStartsNothing() {
    Place place = Lance.V13.create(Place.onDisk(), 5).append(5, 5).place();
    Core.cleanup(place);

    Ended gone = Squire.run("hold", place, "--version", 1, "--", "echo", "ran").exited(1);
    Ended early = Squire.run("hold", place, "--version", 9, "--", "echo", "ran").exited(1);

    assertThat(gone.err()).contains("no version 1 any more", "the oldest is 2");
    assertThat(early.err()).contains("no version 9 yet", "the newest is 2");
    assertThat(gone.out() + early.out()).isEmpty();
  }

  @ConcurrentTest
  void theCommandIsStoppedWhenTheTableIsMadeAgainUnderIt() throws IOException {
    Place place = Lance.V13.create(Place.onDisk(), 5).place();
    try (Child reader = holding(place, "--ttl", "12s")) {
      List<ProcessHandle> command = reader.process().descendants().toList();
      reader.signal("STOP");
      Disk.drop(place);
      Lance.V13.create(place, 9);
      reader.signal("CONT");

      assertThat(reader.await(Duration.ofSeconds(30)).exited(1).err())
          .contains("version 1 is no longer protected");
      assertThat(command).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    }
  }

  @Test
  void aPersonCanListAndReleasePins() {
    Place place = Lance.V13.create(Place.onMinio(), 5).append(5, 5).place();
    Pin pin = Core.pin(place, VersionId.onMain(1), true);

    assertThat(Squire.run("pins", place).succeeded().out())
        .contains(pin.id(), "1 and later", "reader");
    assertThat(Squire.run("versions", place, "--keep-within", "0s").succeeded().out())
        .containsPattern("main +1 .* pin:reader");
    Squire.run("pins", place, "--release", "nonsense").exited(1);
    Ended released = Squire.run("pins", place, "--release", pin.id(), "-o", "json").succeeded();

    assertThat(released.json().get("pins")).isEmpty();
    assertThat(place.objects().keySet()).noneMatch(key -> key.contains("pin"));
  }

  private static LanceData scanOfVersionOneUnderWay(Place place) {
    LanceData table = Lance.V0_38.at(place).create(ROWS, Map.of("rowsPerFragment", 20));
    return table.perform("startScan", Map.of()).overwrite(0, 1);
  }

  private static Instant pinWrittenAt(Place place) {
    List<ListedPin> pins = place.with(table -> new Pins(table).list());
    assertThat(pins).hasSize(1);
    return pins.get(0).object().modified();
  }

  private static void awaitRenewalAfter(Instant time, Place place) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(250))
        .until(() -> pinWrittenAt(place).isAfter(time));
  }

  private static Child holding(Place place, Object... flags) {
    Child reader =
        Squire.start(
            Map.of(), "hold", place, List.of(flags), "--", "sh", "-c", "echo held; exec sleep 600");
    await().atMost(Duration.ofMinutes(1)).until(() -> reader.out().contains("held"));
    return reader;
  }
}

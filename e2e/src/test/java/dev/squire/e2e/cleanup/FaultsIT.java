package dev.squire.e2e.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.store.ObjectStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged command against a store that misbehaves, and against being killed. */
class FaultsIT {
  private final Place place = Place.onMinio();
  private final LanceData table = Lance.V13.create(place, 5).overwrite(5, 5).overwrite(10, 5);

  @Test
  void ridesOutThrottlingAtTheGivenPace() {
    List<Long> arrivals = new CopyOnWriteArrayList<>();
    try (FaultProxy proxy =
        new FaultProxy(
            request -> {
              arrivals.add(System.nanoTime());
              return arrivals.size() % 4 == 0 ? FaultProxy.Answer.error(503, "SlowDown") : null;
            })) {
      Squire.cleanupNow(proxy.variables(), place, "--max-requests-per-second", 10).succeeded();
    }

    // The first request is left out: its connection is made after its turn has come.
    Duration span = Duration.ofNanos(arrivals.get(arrivals.size() - 1) - arrivals.get(1));
    assertThat(span).isGreaterThan(Duration.ofMillis(95L * (arrivals.size() - 3)));
    assertOnlyTheHeadIsLeft();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/_versions/", "/data/"})
  void aFailedDeleteFailsTheRunAndTheNextFinishesIt(String directory) {
    try (FaultProxy proxy =
        new FaultProxy(
            request ->
                request.isBulkDelete() && request.body().contains(directory)
                    ? FaultProxy.Answer.error(403, "AccessDenied")
                    : null)) {
      assertThat(Squire.cleanupNow(proxy.variables(), place).exited(1).err())
          .contains("Could not delete");
    }
    assertThat(Core.verify(place).problems()).isEmpty();

    Squire.cleanupNow(place).succeeded();
    assertOnlyTheHeadIsLeft();
  }

  @Test
  void aRestoreThatCommitsAfterItsVersionWasRemovedKeepsItsFiles() {
    String manifest = place.with(found -> found.versions("main").get(0).key());
    byte[] first = place.with(found -> found.store().read(manifest, 0, 1 << 20)).orElseThrow();

    try (Child cleanup = settling("8s")) {
      cleanup.signal("STOP");
      // A restore cannot be paused between its read and its commit, so lend it what it had read.
      try (ObjectStore store = place.open()) {
        store.put(manifest, first);
        table.atVersion(1).restore();
        store.delete(List.of(manifest));
      }
      cleanup.signal("CONT");
      cleanup.await(Duration.ofMinutes(1)).succeeded();
    }

    assertThat(table.read()).hasSize(5).contains("0 label0");
    assertThat(place.objects().keySet()).filteredOn(key -> key.startsWith("data/")).hasSize(2);
  }

  private Child settling(String settle) {
    Child cleanup =
        Squire.start(
            Map.of(),
            "cleanup",
            place,
            "--keep-within",
            "0s",
            "--settle",
            settle,
            "--allow-unsafe");
    await().atMost(Duration.ofMinutes(1)).until(() -> cleanup.err().contains("waiting"));
    return cleanup;
  }

  private void assertOnlyTheHeadIsLeft() {
    assertThat(place.objects().keySet())
        .extracting(key -> key.substring(0, key.lastIndexOf('/')))
        .containsExactly("_squire", "_squire", "_transactions", "_versions", "data");
    assertThat(table.read()).hasSize(5);
  }
}

package dev.squire.operator.table;

import dev.squire.SquireException;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.VersionId;
import dev.squire.operator.Settings;
import dev.squire.operator.kube.Cadence;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.lease.Patrol;
import dev.squire.operator.storage.Connection;
import dev.squire.operator.storage.Connections;
import dev.squire.time.Time;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks at a table's storage once in an interval, and at once when a run or an edit may have
 * changed it.
 */
@Singleton
final class Observer {
  private record Memory(long generation, Optional<Instant> lastCompletion, Sighting sighting) {}

  private final Connections connections;
  private final Patrol patrol;
  private final Cadence cadence;
  private final Map<String, Memory> byTableUid = new ConcurrentHashMap<>();

  Observer(Connections connections, Patrol patrol, Settings settings, Time time) {
    this.connections = connections;
    this.patrol = patrol;
    this.cadence = new Cadence(time, settings.observeInterval());
  }

  /**
   * Each look also removes stray pins.
   *
   * @throws Problem if the table cannot be read
   */
  Sighting observe(LanceTable table, List<ReaderLease> leases, List<MaintenanceRun> runs) {
    String uid = table.getMetadata().getUid();
    long generation = table.getMetadata().getGeneration();
    Optional<Instant> lastCompletion =
        runs.stream()
            .map(run -> run.getStatus().completionTime())
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder());
    Memory last = byTableUid.get(uid);
    if (last != null
        && last.generation() == generation
        && last.lastCompletion().equals(lastCompletion)
        && !cadence.isDue(uid)) {
      return last.sighting();
    }
    byTableUid.remove(uid);
    try {
      Connection connection = connections.open(table);
      List<ManifestFile> versions = connection.table().versions(VersionId.MAIN);
      Sighting sighting = Sighting.of(connection);
      patrol.walk(table, connection, leases, Optional.of(versions));
      byTableUid.put(uid, new Memory(generation, lastCompletion, sighting));
      cadence.done(uid);
      return sighting;
    } catch (SquireException e) {
      throw Problem.of(e);
    }
  }

  Duration untilNext(LanceTable table) {
    return cadence.untilDue(table.getMetadata().getUid());
  }

  void forget(String tableUid) {
    byTableUid.remove(tableUid);
    cadence.forget(tableUid);
    patrol.forget(tableUid);
    connections.close(tableUid);
  }
}

package dev.squire.operator.lease.pins;

import dev.squire.lance.Table;
import dev.squire.ledger.Ledger;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import dev.squire.store.BulkDeleter;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jboss.logging.Logger;

/**
 * Which LanceTables, in any cluster, still look after their leases' pins in one table. Each shows
 * that it lives by a new pin, or by rewriting its heartbeat. Silence only ever leads to a report:
 * the readers of a cluster whose operator is down may still be running.
 *
 * @param lastWrites by the uid of each LanceTable that has a pin
 */
record PinOwners(List<Pin> leasePins, Map<String, Instant> lastWrites, List<String> heartbeats) {
  private static final Logger LOG = Logger.getLogger(PinOwners.class);

  static final Duration HEARTBEAT = Duration.ofMinutes(10);

  static final Duration SILENCE = HEARTBEAT.multipliedBy(3);
  private static final String DIRECTORY = Ledger.DIRECTORY + "owners/";

  /**
   * @param ledger a listing of {@code _squire/}
   */
  static PinOwners of(List<StoredObject> ledger) {
    List<ListedPin> pins =
        Pins.among(ledger).stream()
            .filter(listed -> listed.pin().ttl() == null && Pins.isUid(listed.pin().owner()))
            .toList();
    List<StoredObject> heartbeats =
        ledger.stream().filter(object -> object.key().startsWith(DIRECTORY)).toList();
    Map<String, Instant> writes = new TreeMap<>();
    pins.forEach(
        listed -> writes.merge(listed.pin().owner(), written(listed.object()), PinOwners::later));
    for (StoredObject heartbeat : heartbeats) {
      writes.replaceAll(
          (owner, last) ->
              heartbeat.key().equals(key(owner)) ? later(last, written(heartbeat)) : last);
    }
    return new PinOwners(
        pins.stream().map(ListedPin::pin).toList(),
        writes,
        heartbeats.stream().map(StoredObject::key).toList());
  }

  static String key(String owner) {
    return DIRECTORY + owner + ".json";
  }

  /** Writes the owner's heartbeat if that is due, and removes those that no pin needs. */
  void updateHeartbeats(Table table, String owner, Instant now) {
    try {
      awaitingHeartbeat(owner, now)
          .ifPresent(pin -> new Ledger(table).write(key(owner), pin.tableId(), json -> {}));
      BulkDeleter.deleteOrFail(table.store(), needlessHeartbeats());
    } catch (StoreException e) {
      // They protect nothing, and the table may be open to reading only.
      LOG.infof("Could not write or remove a heartbeat: %s", e.getMessage());
    }
  }

  /** One of the owner's pins, if it has any and must show again that it lives. */
  Optional<Pin> awaitingHeartbeat(String owner, Instant now) {
    return leasePins.stream()
        .filter(pin -> pin.owner().equals(owner) && isSilentSince(owner, now.minus(HEARTBEAT)))
        .findAny();
  }

  /** The keys of the heartbeats of owners that have no pin left. */
  List<String> needlessHeartbeats() {
    List<String> needed = lastWrites.keySet().stream().map(PinOwners::key).toList();
    return heartbeats.stream().filter(key -> !needed.contains(key)).toList();
  }

  /**
   * The pins of other owners that have fallen silent.
   *
   * @param created when our LanceTable was: a lost cluster and a copy's original were silent by
   *     then
   */
  List<Pin> abandoned(String ownUid, Instant created, Instant now) {
    // Kubernetes rounds the time of creation down to the second.
    Instant since = later(created.plusSeconds(1), now.minus(SILENCE));
    return leasePins.stream()
        .filter(pin -> !pin.owner().equals(ownUid) && isSilentSince(pin.owner(), since))
        .toList();
  }

  private boolean isSilentSince(String owner, Instant time) {
    return lastWrites.getOrDefault(owner, Instant.EPOCH).isBefore(time);
  }

  private static Instant written(StoredObject object) {
    return Objects.requireNonNullElse(object.modified(), Instant.EPOCH);
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}

package dev.squire.operator.lease;

import dev.squire.operator.storage.Connection;
import dev.squire.pin.Pin;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The grants that have begun and that no lease's status names yet. Whoever tidies a table's pins
 * looks here before asking the API server, and so finds each live pin in one place or the other.
 */
@Singleton
final class GrantsInFlight {
  /**
   * @param selector what the pin was placed for
   * @param offered whether a status write that names the pin may have been sent
   */
  record Placed(Connection connection, Pin pin, String selector, boolean offered) {}

  private record Flight(String tableUid, @Nullable Placed placed) {}

  private final Map<String, Flight> byLeaseUid = new HashMap<>();

  /** Returns the pin that an earlier pass placed for this lease on this table. */
  synchronized Optional<Placed> begin(String leaseUid, String tableUid) {
    Flight flight = byLeaseUid.get(leaseUid);
    if (flight == null || !flight.tableUid().equals(tableUid)) {
      flight = new Flight(tableUid, null);
      byLeaseUid.put(leaseUid, flight);
    }
    return Optional.ofNullable(flight.placed());
  }

  synchronized void update(String leaseUid, @Nullable Placed placed) {
    byLeaseUid.computeIfPresent(leaseUid, (uid, flight) -> new Flight(flight.tableUid(), placed));
  }

  synchronized Optional<Placed> end(String leaseUid) {
    return Optional.ofNullable(byLeaseUid.remove(leaseUid)).map(Flight::placed);
  }

  /** The UIDs of the leases that are being granted on a table. */
  synchronized Set<String> on(String tableUid) {
    return byLeaseUid.entrySet().stream()
        .filter(entry -> entry.getValue().tableUid().equals(tableUid))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }
}

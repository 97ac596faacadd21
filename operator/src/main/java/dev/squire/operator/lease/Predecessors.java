package dev.squire.operator.lease;

import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.lance.VersionId;
import dev.squire.operator.kube.Names;
import dev.squire.pin.LeaseNote;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/**
 * Finds what a lease held before its cluster was rebuilt from Git, which gave it a new uid and an
 * empty status. Its head or tag may have moved on since.
 */
final class Predecessors {
  /** A lease that comes later than this after its LanceTable is a new use of an old name. */
  private static final Duration REBUILD = Duration.ofHours(1);

  private Predecessors() {}

  static LeaseNote note(ReaderLease lease) {
    return new LeaseNote(
        lease.getMetadata().getNamespace(),
        lease.getMetadata().getName(),
        Wanted.describe(lease.getSpec()));
  }

  /** The version in another LanceTable's pin for a lease of the same name and selector. */
  static Optional<VersionId> version(ReaderLease lease, LanceTable table, Pins pins) {
    // Programs renew, and want the head of now. What is in Git cannot.
    if (lease.getSpec().version() != null
        || lease.getSpec().renewTime() != null
        || created(lease).isAfter(created(table).plus(REBUILD))) {
      return Optional.empty();
    }
    return pins.list().stream()
        .map(ListedPin::pin)
        .filter(pin -> Pins.isUid(pin.owner()) && !pin.owner().equals(table.getMetadata().getUid()))
        .filter(pin -> pin.version().branch().equals(lease.getSpec().branch()))
        .filter(pin -> pins.note(pin).equals(Optional.of(note(lease))))
        .map(Pin::version)
        .max(Comparator.comparingLong(VersionId::number));
  }

  static String message(ReaderLease lease, VersionId version) {
    return "The lease takes %s, which a lease named %s held under an earlier LanceTable. To have it resolved afresh, release that pin with 'squire pins', and make the lease again."
        .formatted(version, Names.of(lease));
  }

  static Instant created(HasMetadata resource) {
    return Instant.parse(resource.getMetadata().getCreationTimestamp());
  }
}

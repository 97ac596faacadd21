package dev.squire.operator.lease;

import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.ReaderLease;
import dev.squire.api.ReaderLeaseStatus.Receipt;
import dev.squire.operator.lease.grant.RequestedVersion;
import java.time.Instant;
import java.util.Optional;

/** Facts about a ReaderLease that several reconcilers need. */
public final class Leases {
  private Leases() {}

  /**
   * Whether the version that the spec asks for now is protected. The generation cannot tell, since
   * the status may lag behind renewals.
   */
  public static boolean isGranted(ReaderLease lease) {
    Receipt grant = lease.getStatus().grant();
    return lease.getStatus().holds(Condition.READY)
        && grant != null
        && grant.selector().equals(RequestedVersion.describe(lease.getSpec()));
  }

  /** Whether it has yet to get a yes or a no for its spec as it is now. */
  static boolean awaitsAnswer(ReaderLease lease) {
    return !isGranted(lease)
        && (lease.getStatus().observedGeneration() != lease.getMetadata().getGeneration()
            || is(lease, ConditionReason.PENDING));
  }

  /** When a lease that has ended is to be deleted, if ever. */
  static Optional<Instant> deletionTime(ReaderLease lease) {
    Integer ttl = lease.getSpec().ttlSecondsAfterFinished();
    Instant end = lease.getStatus().expiresAt();
    return ttl == null || end == null ? Optional.empty() : Optional.of(end.plusSeconds(ttl));
  }

  static boolean is(ReaderLease lease, ConditionReason reason) {
    return lease
        .getStatus()
        .condition(Condition.READY)
        .filter(ready -> ready.hasReason(reason))
        .isPresent();
  }
}

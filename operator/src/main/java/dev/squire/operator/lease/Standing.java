package dev.squire.operator.lease;

import dev.squire.api.ReaderLease;
import dev.squire.api.ReaderLeaseStatus.Receipt;
import dev.squire.api.Reason;
import dev.squire.lance.VersionId;
import org.jspecify.annotations.Nullable;

/** What a lease holds, and why it is or is not Ready. */
record Standing(@Nullable Long version, @Nullable Receipt grant, Reason reason, String message) {
  /** What the lease's status says that it holds, under a new reason. */
  static Standing of(ReaderLease lease, Reason reason, String message) {
    return new Standing(lease.getStatus().version(), lease.getStatus().grant(), reason, message);
  }

  static Standing granted(VersionId version, Receipt grant) {
    return new Standing(
        version.number(), grant, Reason.GRANTED, "The lease protects %s.".formatted(version));
  }

  Standing withoutPin() {
    return new Standing(version, grant == null ? null : grant.withoutPin(), reason, message);
  }

  /** The same holdings under another reason. A move that fails leaves the old version protected. */
  Standing because(Reason cause, String why) {
    boolean pinned = grant != null && grant.pin() != null;
    return new Standing(
        version,
        grant,
        cause,
        pinned ? "%s The pin on version %d stays.".formatted(why, version) : why);
  }

  boolean isGranted() {
    return reason == Reason.GRANTED;
  }
}

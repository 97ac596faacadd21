package dev.squire.operator.table.observe;

import static java.util.stream.Collectors.toSet;

import dev.squire.api.MaintenanceRun;
import java.util.List;
import java.util.Set;

/**
 * What the cluster is doing with a table. A change in it ends the wait of an idle table, so a new
 * pin is checked, and a lost one is noticed before a cleanup, as soon as on a busy table.
 *
 * @param leasePins a hash of the leases' pins, or 0 if there are none
 * @param unfinishedRuns their UIDs
 */
record TableUse(int leasePins, Set<String> unfinishedRuns, boolean hasWorker) {
  static TableUse of(RelatedResources related) {
    List<MaintenanceRun> unfinished =
        related.runs().stream().filter(run -> !run.getStatus().finished()).toList();
    return new TableUse(
        related.leases().stream()
            .flatMap(lease -> lease.getStatus().pin().stream())
            .collect(toSet())
            .hashCode(),
        unfinished.stream().map(run -> run.getMetadata().getUid()).collect(toSet()),
        unfinished.stream().anyMatch(run -> run.getStatus().activeAttempt().isPresent()));
  }

  boolean isLeased() {
    return leasePins != 0;
  }
}

package dev.squire.operator.worker;

import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunStatus;

/** One attempt of one run. */
public record Launch(MaintenanceRun run, MaintenanceRunStatus.Attempt attempt) {
  /**
   * The worker's {@code --run-id}. Each attempt has its own, so that none reads another's report.
   */
  public String id() {
    return run.getMetadata().getUid() + "-" + attempt.number();
  }
}

package dev.squire.operator.worker;

import dev.squire.api.MaintenanceRun;
import java.time.Duration;

/**
 * A place to run workers. A worker outlives the operator that started it, and the next one finds
 * it.
 */
public interface Workers {
  /**
   * @throws Problem if the worker certainly did not start
   */
  void start(Launch launch, Assignment assignment);

  /** Whether it can run a compaction in stages, on several workers. */
  boolean canShard();

  WorkerState inspect(Launch launch);

  /** How often an active worker is worth inspecting. */
  Duration pollInterval();

  void stop(Launch launch);

  /** Stops a deleted run's workers, and removes what they left. */
  void discard(MaintenanceRun run);
}

package dev.squire.operator.worker;

import dev.squire.api.MaintenanceRun;
import dev.squire.api.WorkerSpec;
import dev.squire.operator.storage.Destination;
import java.time.Duration;
import java.util.List;

/**
 * A place to run workers. A worker outlives the operator that started it, and the next one finds
 * it.
 */
public interface Workers {
  /**
   * @param arguments those of {@code squire}
   * @throws Problem if the worker certainly did not start
   */
  void start(Launch launch, List<String> arguments, Destination destination, WorkerSpec spec);

  WorkerState inspect(Launch launch);

  /** How often an active worker is worth inspecting. */
  Duration pollInterval();

  void stop(Launch launch);

  /** Stops a deleted run's workers, and removes what they left. */
  void discard(MaintenanceRun run);
}

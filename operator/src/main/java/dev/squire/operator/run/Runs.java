package dev.squire.operator.run;

import dev.squire.api.MaintenanceRun;
import io.javaoperatorsdk.operator.processing.event.ResourceID;

/** Facts about a MaintenanceRun that several reconcilers need. */
public final class Runs {
  private Runs() {}

  /** The LanceTable that a run refers to. */
  public static ResourceID tableOf(MaintenanceRun run) {
    return new ResourceID(run.getSpec().tableRef().name(), run.getMetadata().getNamespace());
  }
}

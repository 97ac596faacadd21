package dev.squire.cleanup.plan;

import static java.util.Objects.requireNonNull;

import dev.squire.Progress;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.lance.Table;
import java.util.Optional;

/** A plan that was made from the manifests, without a listing of main's files. */
public record RoutinePlan(CleanupPlan plan, Optional<FullSweepRecordUpdate> recordUpdate) {
  /** Only reads. Empty if the run must be a full sweep after all, which the loader can go on to. */
  public static Optional<RoutinePlan> of(
      Table table, ManifestLoader loader, RoutineLimits limits, Progress progress) {
    try {
      return Optional.of(make(table, loader, limits, progress));
    } catch (FullSweepNeeded e) {
      return Optional.empty();
    }
  }

  private static RoutinePlan make(
      Table table, ManifestLoader loader, RoutineLimits limits, Progress progress) {
    PlanInputs inputs = loader.inputs();
    CleanupSettings settings = loader.settings();
    FullSweepRecord record = requireNonNull(inputs.lastFullSweep());
    if (settings.keep().usesCalendar()) {
      loader.load(inputs.manifests());
    }
    CleanupPlanner planner = new CleanupPlanner(inputs, settings);
    if (planner.expiring().isEmpty()
        && inputs.window().isEmpty()
        && inputs.sweeps().keys().isEmpty()) {
      return new RoutinePlan(loader.plan(), Optional.empty());
    }
    Lookups lookups = new Lookups(table, limits.lookupsFor(record.fileCount()));
    FileUsage usage = inputs.usage();
    loader.load(planner.keeping());
    // A full sweep would read only a sample of these.
    lookups.spend((int) planner.leaving().stream().filter(usage::isUntried).count());
    loader.load(planner.leaving());
    if (!inputs.manifests().stream().allMatch(usage::knows)) {
      throw new FullSweepNeeded();
    }
    new SuccessorCheck(table, inputs, lookups).require(planner);
    RoutineFiles files = new RoutineFiles(table, inputs, settings, lookups);
    loader.continueWith(inputs.withFiles(files.find(planner, progress), record));
    // Files that wait in an undo window would otherwise be looked up by every run.
    return new RoutinePlan(
        loader.plan(),
        settings.hasUndoWindow()
            ? record.plus(files.lookedUp(), limits).map(FullSweepRecordUpdate::storing)
            : Optional.empty());
  }
}

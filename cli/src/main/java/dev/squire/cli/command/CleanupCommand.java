package dev.squire.cli.command;

import dev.squire.Progress;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.cli.option.CleanupOptions;
import dev.squire.cli.output.CommandOutput;
import dev.squire.cli.output.HolderNames;
import dev.squire.lance.Table;
import dev.squire.store.RequestLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "cleanup", description = "Remove old versions, and the files that only they need.")
public final class CleanupCommand extends WorkerCommand {
  @Mixin CleanupOptions options = new CleanupOptions();

  @Option(
      names = "--settle",
      paramLabel = "DURATION",
      description =
          "Wait this long between removing versions and deleting their files. If it is over 1m, a later run deletes the files. Default: 30s.")
  Duration settle = CleanupPolicy.DEFAULT.settle();

  @Option(
      names = "--undo-window",
      paramLabel = "DURATION",
      description =
          "Keep the removed versions for this long, so that 'squire undo' can bring them back. Default: none.")
  Duration undoWindow = Duration.ZERO;

  @Option(
      names = "--end-undo-window",
      description =
          "Delete for good the versions that wait in the undo window, however long they have left.")
  boolean endUndoWindow;

  @Option(
      names = "--full-sweep-interval",
      paramLabel = "DURATION",
      description =
          "List all files of a large table, and so find orphans, only this often. Default: 1d, or --orphan-age if that is shorter.")
  @Nullable Duration fullSweepInterval;

  @Option(
      names = "--full-sweep",
      description = "List all files now, however recent the last full sweep is.")
  boolean fullSweep;

  @Option(
      names = "--max-requests-per-second",
      paramLabel = "N",
      description = "Send the store no more requests than this. Default: no limit.")
  int maxRequestsPerSecond;

  @Option(names = "--dry-run", description = "Print the plan and change nothing.")
  boolean dryRun;

  /** For a table that is too large for the operator to measure. */
  @Option(names = "--measure", hidden = true)
  boolean measure;

  @Override
  RequestLimits limits() {
    return RequestLimits.PATIENT.pacedAt(maxRequestsPerSecond);
  }

  private CleanupPolicy policy() {
    if (endUndoWindow && !undoWindow.isZero()) {
      throw new IllegalArgumentException(
          "--end-undo-window leaves nothing to undo, so it cannot go with --undo-window. Give one of them.");
    }
    CleanupPolicy policy = options.policy(settle, false);
    if (fullSweep) {
      policy = policy.withFullSweepInterval(Duration.ZERO);
    } else if (fullSweepInterval != null) {
      policy = policy.withFullSweepInterval(fullSweepInterval);
    }
    return endUndoWindow ? policy.endingUndoWindow() : policy.withUndoWindow(undoWindow);
  }

  @Override
  CommandOutput work(Table table, Progress progress) {
    Cleanup cleanup = new Cleanup(table, policy(), progress);
    CleanupOutput cleanupOutput =
        new CleanupOutput(
            uri(), table.store().diagnostics(), dryRun, new HolderNames(table, progress));
    if (measure) {
      Cleanup.Measured measured = cleanup.measureAndRun(dryRun);
      return cleanupOutput.of(measured.report(), measured.before());
    }
    return cleanupOutput.of(dryRun ? cleanup.preview() : cleanup.run(), null);
  }
}

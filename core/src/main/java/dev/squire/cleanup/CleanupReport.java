package dev.squire.cleanup;

import dev.squire.Internal;
import dev.squire.cleanup.explain.ByteAccounting;
import dev.squire.cleanup.explain.FileStatus;
import dev.squire.cleanup.explain.WindowAccounting;
import dev.squire.cleanup.memwal.MemWalReport;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.lance.FileKind;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.report.WaitingVersions;
import dev.squire.retention.Verdict;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a cleanup did, or would do.
 *
 * @param verdicts as planned; a version may have been spared since
 * @param removedFiles not counting the manifests of {@code removedVersions}
 * @param deferredFiles garbage that a later run deletes, once it has settled
 * @param warnings about cursors that are far behind, or overtaken, and a cache that could not be
 *     written
 * @param canBeUndone whether the manifests of {@code removedVersions} went into the undo window
 * @param waiting null if nothing is left in the undo window
 * @param memWal null unless the policy collects a MemWAL, and the table has one
 * @param routine whether it was no full sweep, and so looked for no orphans
 */
public record CleanupReport(
    List<Verdict> verdicts,
    List<ManifestFile> removedVersions,
    List<TableFile> removedFiles,
    List<TableFile> deferredFiles,
    List<String> warnings,
    boolean canBeUndone,
    @Internal @Nullable WaitingVersions waiting,
    @Internal @Nullable MemWalReport memWal,
    @Internal boolean routine) {

  @Internal
  public CleanupReport {}

  /** The report of a cleanup that has met no undo window. */
  public CleanupReport(
      List<Verdict> verdicts,
      List<ManifestFile> removedVersions,
      List<TableFile> removedFiles,
      List<TableFile> deferredFiles,
      List<String> warnings) {
    this(
        verdicts, removedVersions, removedFiles, deferredFiles, warnings, false, null, null, false);
  }

  /** What a run of the plan would report if nothing changed under it. */
  static CleanupReport previewOf(CleanupPlan plan) {
    BitSet due = plan.dueInThisRun();
    BitSet deferred = (BitSet) due.clone();
    deferred.flip(0, plan.garbage().size());
    return new CleanupReport(
        plan.verdicts(),
        plan.expired(),
        LazyLists.joined(asFiles(plan.ending().copies()), plan.filesOf(due)),
        plan.filesOf(deferred),
        plan.warnings(),
        plan.settings().hasUndoWindow(),
        WindowAccounting.after(plan, plan.expired(), null).orElse(null),
        null,
        plan.inputs().isRoutine());
  }

  CleanupReport withWarning(String warning) {
    List<String> all = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
    return new CleanupReport(
        verdicts,
        removedVersions,
        removedFiles,
        deferredFiles,
        all,
        canBeUndone,
        waiting,
        memWal,
        routine);
  }

  CleanupReport with(MemWalReport collected) {
    return new CleanupReport(
        verdicts,
        removedVersions,
        LazyLists.joined(removedFiles, collected.removed()),
        deferredFiles,
        LazyLists.joined(warnings, collected.warnings()),
        canBeUndone,
        waiting == null
            ? null
            : new WaitingVersions(
                waiting.versions(),
                waiting.bytes()
                    + ByteAccounting.bytesIn(collected.kept(), FileStatus.State.WAITING),
                waiting.run(),
                waiting.until()),
        collected,
        routine);
  }

  /** Everything that was deleted, manifests included unless they wait in the undo window. */
  public List<TableFile> removedObjects() {
    return canBeUndone ? removedFiles : LazyLists.joined(asFiles(removedVersions), removedFiles);
  }

  static List<TableFile> asFiles(List<ManifestFile> manifests) {
    return manifests.stream()
        .map(file -> new TableFile(file.object(), file.root(), FileKind.MANIFEST))
        .toList();
  }
}

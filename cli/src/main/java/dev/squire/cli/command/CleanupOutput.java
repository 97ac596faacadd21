package dev.squire.cli.command;

import dev.squire.Sizes;
import dev.squire.cleanup.CleanupReport;
import dev.squire.cli.output.CommandOutput;
import dev.squire.cli.output.HolderNames;
import dev.squire.cli.output.Text;
import dev.squire.cli.output.TextTable;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import dev.squire.report.ByteAccount;
import dev.squire.report.CleanupResult;
import dev.squire.report.CleanupResult.KeptVersions;
import dev.squire.report.CleanupResult.RemovedVersions;
import dev.squire.report.FileTotals;
import dev.squire.report.WaitingVersions;
import dev.squire.retention.Reason;
import dev.squire.retention.Verdict;
import dev.squire.store.DeletedObjects;
import dev.squire.store.StoreDiagnostics;
import dev.squire.store.StoreException;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code squire cleanup} has to say. Neighbouring versions with one fate share a line. */
record CleanupOutput(
    TableUri uri, StoreDiagnostics diagnostics, boolean dryRun, HolderNames names) {
  /** Consecutive versions of a branch. With no reasons, they are removed. */
  private record Range(String branch, long from, long to, List<String> reasons) {
    boolean isRemoved() {
      return reasons.isEmpty();
    }

    boolean continuesWith(VersionId next, List<String> nextReasons) {
      return branch.equals(next.branch()) && to + 1 == next.number() && reasons.equals(nextReasons);
    }
  }

  /**
   * @param before the table as the cleanup found it, if it was measured
   */
  CommandOutput of(CleanupReport report, @Nullable ByteAccount before) {
    List<Range> ranges = ranges(report);
    List<TableFile> removed = report.removedObjects();
    FileTotals total = FileTotals.of(removed);
    FileTotals deferred = FileTotals.of(report.deferredFiles());
    WaitingVersions waiting = report.waiting();
    List<String> warnings = warnings(report);
    DeletedObjects deleted = total.bytes() == 0 ? DeletedObjects.UNKNOWN : deletedObjects(warnings);
    CleanupResult result =
        new CleanupResult(
            uri.toString(),
            dryRun,
            report.removedVersions().size(),
            report.verdicts().size() - report.removedVersions().size(),
            total.files(),
            total.bytes(),
            deleted.areKept() ? total.bytes() : 0,
            total.bytes() == 0 ? null : deleted.label(),
            deleted.areKept() ? diagnostics.freeingSpace(deleted).orElse(null) : null,
            deferred.files(),
            deferred.bytes(),
            FileTotals.by(removed, file -> file.kind().label()),
            ranges.stream()
                .filter(Range::isRemoved)
                .map(range -> new RemovedVersions(range.branch(), range.from(), range.to()))
                .toList(),
            ranges.stream()
                .filter(range -> !range.isRemoved())
                .map(
                    range ->
                        new KeptVersions(range.branch(), range.from(), range.to(), range.reasons()))
                .toList(),
            warnings,
            before == null
                ? null
                : (dryRun ? before : before.afterCleanup(waiting == null ? 0 : waiting.bytes()))
                    .withLargestHolders(),
            waiting,
            MemWalOutput.result(report.memWal(), names),
            report.routine());
    return new CommandOutput(
            result,
            summary(result, deleted)
                + undoWindow(result.waiting())
                + MemWalOutput.summary(result.memWal(), dryRun)
                + (result.routine() ? " Any orphans wait for the next full sweep." : ""),
            details(ranges, result) + MemWalOutput.details(result.memWal()))
        .withWarnings(result.warnings());
  }

  /** The work is done by now, so a store that does not answer this must not fail the run. */
  private DeletedObjects deletedObjects(List<String> warnings) {
    try {
      return diagnostics.deletedObjects();
    } catch (StoreException e) {
      warnings.add("Whether that frees space is unknown. " + e.getMessage());
      return DeletedObjects.UNKNOWN;
    }
  }

  private String summary(CleanupResult result, DeletedObjects deleted) {
    String summary =
        "%s %s and %s (%s); %s %s."
            .formatted(
                dryRun ? "Would remove" : "Removed",
                Text.count(result.versionsRemoved(), "version"),
                Text.count(result.filesRemoved(), "file"),
                Sizes.format(result.bytesRemoved()),
                dryRun ? "would keep" : "kept",
                Text.count(result.versionsKept(), "version"));
    if (deleted.areKept()) {
      summary +=
          " That %s no space yet. %s".formatted(dryRun ? "would free" : "frees", deleted.why());
    }
    return result.filesDeferred() == 0
        ? summary
        : summary
            + " A later run deletes %s (%s), once the settle time has passed."
                .formatted(
                    Text.count(result.filesDeferred(), "more file"),
                    Sizes.format(result.bytesDeferred()));
  }

  private String undoWindow(@Nullable WaitingVersions waiting) {
    if (waiting == null) {
      return "";
    }
    String total =
        " The undo window %s %s (%s)."
            .formatted(
                dryRun ? "would hold" : "holds",
                Text.count(waiting.versions(), "version"),
                Sizes.format(waiting.bytes()));
    return waiting.run() == null
        ? total
        : total
            + " Until %s, an undo with --run %s takes this cleanup back."
                .formatted(waiting.until(), waiting.run());
  }

  private static String details(List<Range> ranges, CleanupResult result) {
    TextTable versions = TextTable.of("BRANCH", "VERSIONS", "ACTION", "WHY");
    for (Range range : ranges) {
      versions.row(
          range.branch(),
          range.from() == range.to() ? range.from() : range.from() + "-" + range.to(),
          range.isRemoved() ? "remove" : "keep",
          Text.list(range.reasons()));
    }
    Map<String, FileTotals> byKind = result.removedByKind();
    return versions
        + (byKind.isEmpty() ? "" : "\n" + TextTable.ofTotals("KIND", byKind))
        + (result.lifecycle() == null
            ? ""
            : "\nThe store keeps what is deleted. " + Text.remedy(result.lifecycle()));
  }

  private static List<String> warnings(CleanupReport report) {
    List<String> warnings = new ArrayList<>(report.warnings());
    List<Reason> unpromoted = List.of(Reason.of(Reason.Rule.UNPROMOTED));
    long waiting = report.verdicts().stream().filter(v -> v.reasons().equals(unpromoted)).count();
    if (waiting > 0) {
      warnings.add(
          "Kept %s only for the next promotion to read. Run `squire promote`, and add --stop if the table needs no further promotions."
              .formatted(Text.count(waiting, "version")));
    }
    return warnings;
  }

  private List<Range> ranges(CleanupReport report) {
    Set<ManifestFile> removed = new HashSet<>(report.removedVersions());
    List<Range> ranges = new ArrayList<>();
    for (Verdict verdict : report.verdicts()) {
      VersionId id = verdict.manifest().id();
      List<String> reasons =
          verdict.kept() || removed.contains(verdict.manifest())
              ? names.describe(verdict.reasons())
              : List.of("changed-during-run");
      int last = ranges.size() - 1;
      if (last >= 0 && ranges.get(last).continuesWith(id, reasons)) {
        ranges.set(last, new Range(id.branch(), ranges.get(last).from(), id.number(), reasons));
      } else {
        ranges.add(new Range(id.branch(), id.number(), id.number(), reasons));
      }
    }
    return ranges;
  }
}

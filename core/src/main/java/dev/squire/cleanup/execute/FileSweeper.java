package dev.squire.cleanup.execute;

import static java.util.stream.Collectors.toSet;

import dev.squire.Progress;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.cleanup.plan.NeededUnits;
import dev.squire.cleanup.plan.Sweep;
import dev.squire.cleanup.plan.VersionGaps;
import dev.squire.cleanup.window.Removal;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.store.BulkDeleter;
import dev.squire.time.Durations;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Deletes a plan's garbage once it has settled.
 *
 * <p>A restore or a new branch reads an old manifest and commits a copy of it, taking no lock. So a
 * file goes only if no manifest needs it at two moments that lie {@code settle} apart: whoever had
 * read one that did before the first has committed by the second.
 */
public final class FileSweeper {
  private final Table table;
  private final Ledger ledger;
  private final CleanupPlan plan;
  private final String tableId;
  private final String runId;
  private final BulkDeleter deleter;
  private final Progress progress;
  private final SweepWriter record;

  /** The manifests that are known to need nothing that is pending. */
  private final Set<ManifestFile> accounted;

  private Map<String, Long> heads;

  public FileSweeper(
      Table table,
      CleanupPlan plan,
      String tableId,
      String runId,
      BulkDeleter deleter,
      Progress progress) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.plan = plan;
    this.tableId = tableId;
    this.runId = runId;
    this.deleter = deleter;
    this.progress = progress;
    this.record = new SweepWriter(table, tableId, runId, plan.garbage());
    this.heads = VersionGaps.heads(plan.inputs().history());
    this.accounted = new HashSet<>(plan.surviving());
    accounted.addAll(plan.stayingCopies());
  }

  /** Stores what is left to do, so that a later run can do it. */
  public void record() {
    record.store(heads);
  }

  /**
   * @param history listed after the manifests had gone
   * @return the files that were deleted
   */
  public List<TableFile> sweep(History history) {
    if (plan.garbage().isEmpty()) {
      dropInheritedSweeps();
      return List.of();
    }
    Duration settle = plan.settings().settle();
    // The last look before a delete takes in the undo window. An earlier one need not, if it was
    // empty.
    recheck(
        history,
        !plan.inputs().window().isEmpty()
            || !record.settled(settle, plan.inputs().now()).isEmpty());
    BitSet due = record.settled(settle, plan.inputs().now());
    stampAndRecord();
    dropInheritedSweeps();

    if (!due.equals(record.pending()) && plan.settings().waitsToSettle()) {
      progress.waiting("waiting " + Durations.format(settle) + " for work in flight");
      table.environment().time().sleep(settle);
      due =
          recheck(table.historyAround(plan.surviving()), /* withWindow= */ true)
              ? record.pending()
              : new BitSet();
      if (due.isEmpty()) {
        stampAndRecord();
      }
    }
    return due.isEmpty() ? List.of() : delete(due);
  }

  public List<TableFile> deferred() {
    return plan.filesOf(record.pending());
  }

  /**
   * Spares what the manifests that exist now need. Returns false, and starts every wait over, if
   * some manifest has existed since the last look and could not be read.
   */
  private boolean recheck(History listed, boolean withWindow) {
    // A listing can miss a manifest that is written while it runs.
    History history =
        VersionGaps.noneSince(heads, listed) ? listed : table.historyAround(plan.surviving());
    List<ManifestFile> unread =
        Stream.concat(
                history.manifests().stream(),
                withWindow ? copiesOfOthers().stream() : Stream.empty())
            .filter(file -> !accounted.contains(file))
            .toList();
    NeededUnits needed = NeededUnits.of(table, unread, plan.settings().accepted());
    accounted.addAll(needed.manifests());
    if (!needed.isEmpty()) {
      record.drop(record.pending(garbage -> needed.has(garbage.file())));
    }

    boolean sawAll = VersionGaps.noneSince(heads, history) && accounted.containsAll(unread);
    if (!sawAll) {
      record.interruptWaits();
    }
    heads = VersionGaps.heads(history);
    return sawAll;
  }

  /** To be listed after the history. The files of this run's own copies were never garbage. */
  private List<ManifestFile> copiesOfOthers() {
    return UndoWindow.read(table)
        .where(entry -> !entry.removal().id().equals(Removal.idOf(runId)))
        .copies();
  }

  private void stampAndRecord() {
    record.beginWaits(ledger.now(tableId));
    record();
  }

  /** Ours has taken their place, except where the owner may still be removing manifests. */
  private void dropInheritedSweeps() {
    Set<String> atWork =
        plan.inputs().retention().notices().stream()
            .map(notice -> notice.object().key())
            .collect(toSet());
    deleter.deleteAll(
        plan.inputs().sweeps().keys().stream()
            .filter(
                key ->
                    !atWork.contains(Sweep.noticeKey(key))
                        || table.store().stat(Sweep.noticeKey(key)).isEmpty())
            .toList());
  }

  /** Nothing needs any of these, so no race forces an order on the batches. */
  private List<TableFile> delete(BitSet due) {
    BitSet gone = new BitSet();
    int total = due.cardinality();
    progress.report("deleting files", 0, total);
    table
        .environment()
        .limitedTo(BulkDeleter.BATCHES_AT_ONCE)
        .changeEach(
            BulkDeleter.batches(LazyLists.of(due, index -> index)),
            batch -> {
              ledger.requireSameTable(tableId);
              return deleter.deleteBatch(batch, index -> plan.garbage().get(index).file().key());
            },
            (batch, deleted) -> {
              deleted.forEach(gone::set);
              progress.report("deleting files", gone.cardinality(), total);
            });
    List<TableFile> deleted = plan.filesOf(gone);
    deleted.stream()
        .flatMap(file -> file.ownDirectory().stream())
        .distinct()
        .forEach(table.store()::prune);
    record.drop(gone);
    record();
    return deleted;
  }
}

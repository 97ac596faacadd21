package dev.squire.cleanup;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.squire.Progress;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Deletes a plan's garbage once it has settled.
 *
 * <p>A restore or a new branch reads an old manifest and commits a copy of it, taking no lock. So a
 * file goes only if no manifest needs it at two moments that lie {@code settle} apart: whoever had
 * read one that did before the first has committed by the second.
 */
final class FileSweeper {
  private final Table table;
  private final Ledger ledger;
  private final CleanupPlan plan;
  private final String tableId;
  private final String key;
  private final Deleter deleter;
  private final Progress progress;

  /** The manifests that are known to need nothing in {@link #pending}. */
  private final Set<String> accounted;

  private final List<Garbage> pending;
  private Map<String, Long> heads;

  FileSweeper(
      Table table,
      CleanupPlan plan,
      String tableId,
      String runId,
      Deleter deleter,
      Progress progress) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.plan = plan;
    this.tableId = tableId;
    this.key = Sweep.key(runId);
    this.deleter = deleter;
    this.progress = progress;
    this.pending = new ArrayList<>(plan.garbage());
    History history = plan.survey().history();
    this.heads = Continuity.heads(history);
    this.accounted =
        history.manifests().stream()
            .map(ManifestFile::identity)
            .collect(toCollection(HashSet::new));
    plan.expired().forEach(file -> accounted.remove(file.identity()));
  }

  /** Stores what is left to do, so that a later run can do it. */
  void record() {
    if (pending.isEmpty()) {
      table.store().delete(List.of(key));
      return;
    }
    List<Sweep.Entry> entries =
        pending.stream()
            .limit(Sweep.MAX_ENTRIES)
            .map(g -> new Sweep.Entry(g.file().key(), g.file().object().etag(), g.unneededSince()))
            .toList();
    new Sweep(key, tableId, heads, entries).write(ledger);
  }

  /** To be called once the manifests are gone. Returns the files that were deleted. */
  List<TableFile> sweep() {
    if (pending.isEmpty()) {
      dropInheritedSweeps();
      return List.of();
    }
    Duration settle = plan.policy().settle();
    Predicate<Garbage> settled = file -> file.hasSettled(settle, plan.survey().now());
    recheck();
    List<Garbage> due = pending.stream().filter(settled).toList();
    stampAndRecord();
    dropInheritedSweeps();

    if (due.size() < pending.size() && plan.policy().waitsToSettle()) {
      progress.waiting("waiting " + Durations.format(settle) + " for work in flight");
      table.environment().time().sleep(settle);
      due = recheck() ? List.copyOf(pending) : List.of();
      if (due.isEmpty()) {
        stampAndRecord();
      }
    }
    return due.isEmpty() ? List.of() : delete(due);
  }

  List<TableFile> deferred() {
    return pending.stream().map(Garbage::file).toList();
  }

  /**
   * Spares what the manifests that exist now need. Returns false, and starts every wait over, if
   * some manifest has existed since the last look and could not be read.
   */
  private boolean recheck() {
    History history = table.history();
    if (!Continuity.holdsSince(heads, history)) {
      history = table.history(); // A listing can miss a manifest that is written while it runs.
    }
    List<ManifestFile> unread =
        history.manifests().stream().filter(file -> !accounted.contains(file.identity())).toList();
    Set<String> needed = new HashSet<>();
    table.readEach(
        unread,
        table::readIfPresent,
        (file, manifest) ->
            manifest.ifPresent(
                found -> {
                  found.requireUnderstood(plan.policy().accepted());
                  found.files().forEach(reference -> needed.addAll(reference.unitsToKeep()));
                  accounted.add(file.identity());
                }));
    pending.removeIf(garbage -> needed.contains(garbage.file().unit()));

    boolean sawAll =
        Continuity.holdsSince(heads, history)
            && unread.stream().allMatch(file -> accounted.contains(file.identity()));
    if (!sawAll) {
      pending.replaceAll(garbage -> garbage.since(null));
    }
    heads = Continuity.heads(history);
    return sawAll;
  }

  private void stampAndRecord() {
    Instant now = ledger.now(tableId);
    pending.replaceAll(garbage -> garbage.unneededSince() == null ? garbage.since(now) : garbage);
    record();
  }

  /** Ours has taken their place, except where the owner may still be removing manifests. */
  private void dropInheritedSweeps() {
    Set<String> atWork =
        plan.survey().marks().notices().stream()
            .map(notice -> notice.object().key())
            .collect(toSet());
    deleter.deleteAll(
        plan.survey().sweeps().stream()
            .filter(
                sweep ->
                    !atWork.contains(sweep.noticeKey())
                        || table.store().stat(sweep.noticeKey()).isEmpty())
            .map(Sweep::key)
            .toList());
  }

  private List<TableFile> delete(List<Garbage> due) {
    List<TableFile> deleted = new ArrayList<>();
    for (List<Garbage> batch : Deleter.batches(due)) {
      progress.report("deleting files", deleted.size(), due.size());
      ledger.requireSameTable(tableId);
      deleted.addAll(
          deleter.deleteBatch(batch.stream().map(Garbage::file).toList(), TableFile::key));
    }
    deleted.stream()
        .flatMap(file -> file.ownDirectory().stream())
        .distinct()
        .forEach(table.store()::prune);
    Set<TableFile> gone = new HashSet<>(deleted);
    pending.removeIf(garbage -> gone.contains(garbage.file()));
    record();
    return deleted;
  }
}

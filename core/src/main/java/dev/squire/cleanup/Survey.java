package dev.squire.cleanup;

import dev.squire.Progress;
import dev.squire.lance.History;
import dev.squire.lance.Layout;
import dev.squire.lance.Manifest;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.run.RunReports;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a plan is made from, as read from the store.
 *
 * @param now the store's clock, from before anything else was read
 * @param usage knows the heads at first, and learns from an {@link Inquiry}
 * @param heads the newest manifest of main and of each recorded branch
 */
record Survey(
    TableUri uri,
    Instant now,
    @Nullable String tableId,
    Sweeps sweeps,
    Orphans orphans,
    Marks marks,
    List<TableFile> files,
    Usage usage,
    List<Manifest> heads,
    Floors floors) {

  /** How much of the table is listed. */
  enum Scope {
    EVERYTHING,
    /** Leaves out main's manifests, which are listed anyway, and what cleanup never deletes. */
    COLLECTABLE
  }

  History history() {
    return marks.history();
  }

  /**
   * Only reads.
   *
   * @throws RefusedException if a head is damaged or not understood
   */
  static Survey take(
      Table table, CleanupPolicy policy, Scope scope, Instant now, Progress progress) {
    progress.report("listing", 0, 0);
    String tableId = new Ledger(table).tableId().orElse(null);
    // Before the manifests, so that a sweep's file that a manifest needs has truly been revived.
    Sweeps sweeps = Sweeps.read(table, tableId);
    Orphans orphans = Orphans.read(new Ledger(table), tableId);
    Marks marks = Marks.read(table, now);
    History history = marks.history();
    // After the manifests, so that every file of a listed version is in this listing.
    List<TableFile> files = list(table, history, scope);

    Usage usage = new Usage(files);
    List<Manifest> heads = new ArrayList<>();
    table.readEach(
        history.chains().keySet().stream()
            .filter(history::isRecorded)
            .flatMap(branch -> history.head(branch).stream())
            .toList(),
        table::read,
        (file, head) -> heads.add(head.requireUnderstood(policy.accepted())));
    heads.forEach(usage::add);
    Floors floors = Floors.read(table, history, heads, policy.floors(), now);
    return new Survey(
        table.uri(), now, tableId, sweeps, orphans, marks, files, usage, heads, floors);
  }

  static List<TableFile> list(Table table, History history, Scope scope) {
    ObjectStore store = table.store();
    if (scope == Scope.EVERYTHING) {
      return Layout.classify(store.list(""), history.recordedRoots());
    }
    List<Supplier<List<StoredObject>>> parts = new ArrayList<>();
    parts.add(() -> store.list(Layout.UNFINISHED_MANIFESTS));
    parts.add(() -> store.list(RunReports.DIRECTORY));
    for (String directory : Layout.collectableDirectories(history.recordedRoots())) {
      parts.add(() -> store.list(directory));
    }
    List<List<StoredObject>> listed = new ArrayList<>();
    table.environment().fetchEach(parts, Supplier::get, (part, objects) -> listed.add(objects));
    return Layout.classify(
        listed.stream().reduce(List.of(), Views::joined), history.recordedRoots());
  }
}

package dev.squire.cleanup.plan;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.store.KeyRange;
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
 * @param usage knows the heads at first, and is added to by a {@link ManifestLoader}
 * @param heads the newest manifest of main and of each recorded branch
 */
public record PlanInputs(
    TableUri uri,
    Instant now,
    @Nullable String tableId,
    PendingSweeps sweeps,
    OrphanRecord orphans,
    RetentionState retention,
    UndoWindow window,
    List<TableFile> files,
    FileUsage usage,
    List<Manifest> heads,
    MetadataClaims metadataClaims) {

  /** One request lists both, so a table without an undo window pays nothing for it. */
  private static final KeyRange REPORTS_AND_WINDOW =
      new KeyRange(Ledger.DIRECTORY + "runs", UndoWindow.LAST_KEY, 1000);

  /** How much of the table is listed. */
  public enum Scope {
    EVERYTHING,
    /** Leaves out main's manifests, which are listed anyway, and what cleanup never deletes. */
    COLLECTABLE
  }

  public History history() {
    return retention.history();
  }

  /** All that may keep files: those of the history, and the copies in the undo window. */
  public List<ManifestFile> manifests() {
    return LazyLists.joined(history().manifests(), window.copies());
  }

  /** The same look at the table, for settings under which other metadata may keep versions. */
  public PlanInputs under(CleanupSettings other, Table table) {
    MetadataClaims claims = MetadataClaims.read(table, history(), heads, other.metadata(), now);
    return new PlanInputs(
        uri, now, tableId, sweeps, orphans, retention, window, files, usage, heads, claims);
  }

  /**
   * Only reads.
   *
   * @throws RefusedException if a head is damaged or not understood
   */
  public static PlanInputs take(
      Table table, CleanupSettings settings, Scope scope, Instant now, Progress progress) {
    progress.report("listing", 0, 0);
    String tableId = new Ledger(table).tableId().orElse(null);
    // Before the manifests, so that a sweep's file that a manifest needs has truly been revived.
    PendingSweeps sweeps = PendingSweeps.read(table, tableId);
    OrphanRecord orphans = OrphanRecord.read(new Ledger(table), tableId);
    RetentionState retention = RetentionState.read(table, now);
    History history = retention.history();
    // After the manifests, so that every file of a listed version is in this listing.
    List<TableFile> files = list(table, history, scope);

    UndoWindow window = UndoWindow.among(files.stream().map(TableFile::object));
    FileUsage usage = new FileUsage(files);
    List<Manifest> heads = new ArrayList<>();
    table.readEach(
        history.recordedHeads(),
        table::read,
        (file, head) -> heads.add(head.requireUnderstood(settings.accepted())));
    heads.forEach(usage::add);
    MetadataClaims metadataClaims =
        MetadataClaims.read(table, history, heads, settings.metadata(), now);
    return new PlanInputs(
        table.uri(),
        now,
        tableId,
        sweeps,
        orphans,
        retention,
        window,
        files,
        usage,
        heads,
        metadataClaims);
  }

  public static List<TableFile> list(Table table, History history, Scope scope) {
    ObjectStore store = table.store();
    if (scope == Scope.EVERYTHING) {
      return DirectoryLayout.classify(table.list(""), history.recordedRoots());
    }
    List<Supplier<List<StoredObject>>> parts = new ArrayList<>();
    parts.add(() -> store.list(DirectoryLayout.UNFINISHED_MANIFESTS));
    parts.add(() -> store.list(REPORTS_AND_WINDOW));
    for (String directory : DirectoryLayout.collectableDirectories(history.recordedRoots())) {
      parts.add(() -> table.list(directory));
    }
    List<List<StoredObject>> listed = new ArrayList<>();
    table.environment().fetchEach(parts, Supplier::get, (part, objects) -> listed.add(objects));
    return DirectoryLayout.classify(
        listed.stream().reduce(List.of(), LazyLists::joined), history.recordedRoots());
  }
}

package dev.squire.cleanup.plan;

import dev.squire.Both;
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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a plan is made from, as read from the store.
 *
 * @param now the store's clock, from before anything else was read
 * @param files in a routine run, only some
 * @param lastFullSweep null unless the run is a routine one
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
    @Nullable FullSweepRecord lastFullSweep,
    FileUsage usage,
    List<Manifest> heads,
    MetadataClaims metadataClaims) {

  /** Reports, the undo window and the record of a full sweep, all for one request. */
  private static final KeyRange OF_THE_LEDGER =
      new KeyRange(Ledger.DIRECTORY + "runs", UndoWindow.LAST_KEY, 1000);

  /** How much of the table is listed. */
  public enum Scope {
    EVERYTHING,
    /** Leaves out main's manifests, which are listed anyway, and what cleanup never deletes. */
    COLLECTABLE
  }

  private record Listing(List<TableFile> files, @Nullable FullSweepRecord lastFullSweep) {}

  public History history() {
    return retention.history();
  }

  /** All that may keep files: those of the history, and the copies in the undo window. */
  public List<ManifestFile> manifests() {
    return LazyLists.joined(history().manifests(), window.copies());
  }

  /** The same look at the table, for settings under which other metadata may keep versions. */
  public PlanInputs under(CleanupSettings other, Table table) {
    return with(
        files, lastFullSweep, MetadataClaims.read(table, history(), heads, other.metadata(), now));
  }

  /** Whether main's files have not been listed, so that no orphan is known. */
  public boolean isRoutine() {
    return lastFullSweep != null;
  }

  /** The same look at the table, with the listing that a routine run has left out. */
  public PlanInputs listedInFull(Table table) {
    return withFiles(list(table, history(), Scope.COLLECTABLE), null);
  }

  PlanInputs withFiles(List<TableFile> others, @Nullable FullSweepRecord record) {
    return with(others, record, metadataClaims);
  }

  private PlanInputs with(
      List<TableFile> listed, @Nullable FullSweepRecord record, MetadataClaims claims) {
    return new PlanInputs(
        uri, now, tableId, sweeps, orphans, retention, window, listed, record, usage, heads,
        claims);
  }

  /**
   * Only reads. Of what is collectable it leaves main's files out, if a full sweep is not yet due.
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
    Both<Listing, List<Manifest>> found =
        Both.of(
            table.environment(),
            () ->
                scope == Scope.EVERYTHING
                    ? new Listing(list(table, history, scope), null)
                    : listAsDue(table, history, tableId, settings, now),
            () -> readHeads(table, history, settings));
    List<TableFile> files = found.first().files();
    List<Manifest> heads = found.second();

    UndoWindow window = UndoWindow.among(files.stream().map(TableFile::object));
    FileUsage usage = new FileUsage(files);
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
        found.first().lastFullSweep(),
        usage,
        heads,
        metadataClaims);
  }

  private static Listing listAsDue(
      Table table,
      History history,
      @Nullable String tableId,
      CleanupSettings settings,
      Instant now) {
    List<StoredObject> ofTheLedger = table.store().list(OF_THE_LEDGER);
    Optional<FullSweepRecord> last =
        recentFullSweep(table, ofTheLedger, tableId, settings.fullSweepInterval(), now);
    return new Listing(
        listCollectable(table, history, ofTheLedger, last.isPresent()), last.orElse(null));
  }

  private static List<Manifest> readHeads(Table table, History history, CleanupSettings settings) {
    List<Manifest> heads = new ArrayList<>();
    table.readEach(
        history.recordedHeads(),
        table::read,
        (file, head) -> heads.add(head.requireUnderstood(settings.accepted())));
    return heads;
  }

  public static List<TableFile> list(Table table, History history, Scope scope) {
    return scope == Scope.EVERYTHING
        ? DirectoryLayout.classify(table.list(""), history.recordedRoots())
        : listCollectable(table, history, table.store().list(OF_THE_LEDGER), false);
  }

  /** No manifest need name the files of an index, and finding the branches lists theirs anyway. */
  static boolean isListedInRoutineRun(String key) {
    return DirectoryLayout.isOfIndexOrBranch(key);
  }

  private static List<TableFile> listCollectable(
      Table table, History history, List<StoredObject> ofTheLedger, boolean routine) {
    ObjectStore store = table.store();
    List<Supplier<List<StoredObject>>> parts = new ArrayList<>();
    if (!routine) {
      parts.add(() -> store.list(DirectoryLayout.UNFINISHED_MANIFESTS));
    }
    for (String directory : DirectoryLayout.collectableDirectories(history.recordedRoots())) {
      if (!routine || isListedInRoutineRun(directory)) {
        parts.add(() -> table.list(directory));
      }
    }
    List<List<StoredObject>> listed = new ArrayList<>();
    table.environment().fetchEach(parts, Supplier::get, (part, objects) -> listed.add(objects));
    return DirectoryLayout.classify(
        listed.stream().reduce(ofTheLedger, LazyLists::joined), history.recordedRoots());
  }

  /** Empty if the run must be a full sweep. */
  private static Optional<FullSweepRecord> recentFullSweep(
      Table table,
      List<StoredObject> ofTheLedger,
      @Nullable String tableId,
      Duration interval,
      Instant now) {
    return interval.isZero()
            || ofTheLedger.stream().noneMatch(object -> object.key().equals(FullSweepRecord.KEY))
        ? Optional.empty()
        : FullSweepRecord.read(table, tableId).filter(record -> !record.isDue(interval, now));
  }
}

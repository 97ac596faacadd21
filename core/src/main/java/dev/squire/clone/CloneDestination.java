package dev.squire.clone;

import static java.util.stream.Collectors.toMap;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.commit.DraftVersion;
import dev.squire.lance.FileKind;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.store.BulkDeleter;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import dev.squire.time.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The directory that is to become a clone. The manifest comes last, so until then it is no table.
 * Each run leaves a marker with the source's id, by which a later run knows that it may go on.
 */
final class CloneDestination {
  private static final String MARKERS = "_squire/clones/";
  private static final String UNDOING = ".undoing";

  private final Table table;
  private final ObjectStore store;
  private final Ledger ledger;
  private final String marker;
  private final Queue<String> written = new ConcurrentLinkedQueue<>();
  private boolean madeRoot;

  /** Sends no request. */
  CloneDestination(Table table) {
    this.table = table;
    this.store = table.store();
    this.ledger = new Ledger(table);
    this.marker = MARKERS + table.environment().newId() + ".json";
  }

  /**
   * The size of each object that an unfinished clone of the same source has left.
   *
   * @throws RefusedException if anything else is there
   */
  Map<String, Long> inspect(Optional<String> sourceId) {
    Map<String, Long> present =
        store.list("").stream().collect(toMap(StoredObject::key, StoredObject::size));
    List<String> markers = present.keySet().stream().filter(k -> k.startsWith(MARKERS)).toList();
    if (present.keySet().stream().anyMatch(key -> key.startsWith(FileKind.MANIFEST.directory()))) {
      throw taken("holds a table");
    }
    if (markers.isEmpty() && !present.isEmpty()) {
      throw taken("is not empty");
    }
    if (markers.stream().anyMatch(key -> !ledger.read(key, Ledger::tableIdOf).equals(sourceId))) {
      throw taken("holds an unfinished clone of another table");
    }
    return present;
  }

  static List<CloneFiles.Item> missing(List<CloneFiles.Item> items, Map<String, Long> present) {
    return items.stream()
        .filter(item -> present.getOrDefault(item.key(), -1L) != item.object().size())
        .toList();
  }

  /**
   * This and {@link #undo} each write first and look second, so that no run counts on files that
   * another is removing.
   *
   * @throws RefusedException if such a delete may still land
   */
  Map<String, Long> claim(String sourceId) {
    madeRoot = store.createRoot();
    ledger.write(marker, sourceId, json -> {});
    ledger.requireConditionalWrites(marker, sourceId);
    List<StoredObject> others = ledger.list(MARKERS);
    Optional<Instant> now = store.stat(marker).map(StoredObject::modified);
    for (StoredObject other : others) {
      if (other.key().endsWith(UNDOING)
          && now.filter(time -> other.hasAged(Notice.LIFETIME, time)).isEmpty()) {
        throw taken(
            "is being emptied by a clone that failed, which can take "
                + Durations.format(Notice.LIFETIME));
      }
    }
    return inspect(Optional.of(sourceId));
  }

  void copy(List<CloneFiles.Item> items, Progress progress) {
    AtomicInteger done = new AtomicInteger();
    table
        .environment()
        .changeEach(
            items,
            item -> {
              written.add(item.key());
              store.copy(item.store(), item.object(), item.key());
              return item;
            },
            (item, same) -> progress.report("copying files", done.incrementAndGet(), items.size()));
  }

  /** Returns false if somebody else has made a table here. */
  boolean commit(DraftVersion draft) {
    if (!draft.commitTo(table)) {
      return false;
    }
    if (!isOnlyBeginning(draft.id())) {
      draft.withdrawFrom(table);
      return false;
    }
    // Ours goes last: a run that fails meanwhile takes a lone marker to mean that the files are
    // its own.
    BulkDeleter.deleteOrFail(store, markers().stream().filter(key -> !key.equals(marker)).toList());
    store.delete(List.of(marker));
    return true;
  }

  /** A new table, or a clone of another version, starts with a number that need not collide. */
  private boolean isOnlyBeginning(VersionId ours) {
    List<ManifestFile> chain = table.versions(VersionId.MAIN);
    return chain.get(0).id().equals(ours)
        && chain.stream()
            .skip(1)
            .flatMap(file -> table.readIfPresent(file).flatMap(table::transaction).stream())
            .noneMatch(transaction -> transaction.operation().equals("Clone"));
  }

  /** Removes what this run wrote, unless another run is there and may count on it. */
  void undo(String sourceId) {
    List<String> keys = new ArrayList<>(written);
    List<String> ours = List.of(marker, marker + UNDOING);
    if (!keys.isEmpty()) {
      ledger.write(marker + UNDOING, sourceId, json -> {});
    }
    for (List<String> batch : BulkDeleter.batches(keys)) {
      if (!markers().equals(ours)) {
        store.delete(List.of(marker + UNDOING));
        return;
      }
      store.delete(batch);
    }
    store.delete(ours);
    if (madeRoot) {
      store.prune("");
    }
  }

  RefusedException taken(String how) {
    return new RefusedException(
        "DestinationExists",
        "Nothing was cloned: %s %s. Choose a new or empty directory.".formatted(store.uri(), how));
  }

  private List<String> markers() {
    return ledger.list(MARKERS).stream().map(StoredObject::key).toList();
  }
}

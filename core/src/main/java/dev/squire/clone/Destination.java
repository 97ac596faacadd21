package dev.squire.clone;

import static java.util.stream.Collectors.toMap;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.commit.Draft;
import dev.squire.lance.FileKind;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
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
final class Destination {
  private static final String MARKERS = "_squire/clones/";

  private final Table table;
  private final ObjectStore store;
  private final Ledger ledger;
  private final String marker;
  private final Queue<String> written = new ConcurrentLinkedQueue<>();
  private boolean madeRoot;

  /** Sends no request. */
  Destination(Table table) {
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

  /** Writes the marker before looking again, so that of two runs at least one sees the other. */
  Map<String, Long> claim(String sourceId) {
    madeRoot = store.createRoot();
    ledger.write(marker, sourceId, json -> {});
    return inspect(Optional.of(sourceId));
  }

  void copy(List<CloneFiles.Item> items, Progress progress) {
    // A failure is held back until the copies in flight have ended, or they would outlive the undo.
    Queue<SquireException> failures = new ConcurrentLinkedQueue<>();
    AtomicInteger done = new AtomicInteger();
    table
        .environment()
        .fetchEach(
            items,
            item -> {
              try {
                if (failures.isEmpty()) {
                  written.add(item.key());
                  store.copy(item.store(), item.object(), item.key());
                }
              } catch (SquireException e) {
                failures.add(e);
              }
              return item;
            },
            (item, same) -> progress.report("copying files", done.incrementAndGet(), items.size()));
    if (!failures.isEmpty()) {
      throw failures.remove();
    }
  }

  /** Returns false if somebody else has made a table here. */
  boolean commit(Draft draft) {
    if (!draft.commitTo(table)) {
      return false;
    }
    // A new table starts at version 1, so its commit and ours need not have collided.
    ManifestFile first = table.versions(VersionId.MAIN).get(0);
    if (!first.id().equals(draft.id())) {
      draft.withdrawFrom(table);
      return false;
    }
    // Ours goes last: to a run that fails meanwhile, a lone marker means that the files are its
    // own.
    store.delete(markers().stream().filter(key -> !key.equals(marker)).toList());
    store.delete(List.of(marker));
    return true;
  }

  /** Removes what this run wrote, unless another run is there and may count on it. */
  void undo() {
    List<String> keys = new ArrayList<>(written);
    for (int from = 0; from < keys.size(); from += ObjectStore.MAX_DELETE_BATCH) {
      if (!markers().equals(List.of(marker))) {
        return;
      }
      store.delete(keys.subList(from, Math.min(keys.size(), from + ObjectStore.MAX_DELETE_BATCH)));
    }
    store.delete(List.of(marker));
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

package dev.squire.cleanup.plan;

import dev.squire.cleanup.usage.NameHash;
import dev.squire.cleanup.usage.NameIndex;
import dev.squire.cleanup.usage.PagedIntArray;
import dev.squire.cleanup.window.Removal;
import dev.squire.lance.History;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.store.StoredObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What earlier runs left to do: every {@link Sweep} of a table, with the files kept compactly. */
public final class PendingSweeps {
  /** Files that have waited equally long, by a sweep that saw these heads. */
  private record Wait(Map<String, Long> heads, @Nullable Instant since) {}

  private final List<String> keys = new ArrayList<>();
  private final NameIndex files = new NameIndex();

  /** Of the files, while they are few enough for a routine run to look up. */
  private final Set<String> fileKeys = new TreeSet<>();

  /** For each file, an index in {@link #waits}. */
  private final PagedIntArray waitOfFile = new PagedIntArray();

  /** Each is what all the sweeps that name some file say about it. */
  private final List<List<Wait>> waits = new ArrayList<>(List.of(List.of()));

  private PendingSweeps() {}

  public static PendingSweeps read(Table table, @Nullable String tableId) {
    Ledger ledger = new Ledger(table);
    PendingSweeps sweeps = new PendingSweeps();
    for (StoredObject object : ledger.list(Sweep.DIRECTORY)) {
      if (Removal.ofRecord(object.key()).isPresent()) {
        continue;
      }
      Sweep.read(ledger, object.key())
          .ifPresent(
              sweep -> {
                sweeps.keys.add(sweep.key());
                if (sweep.tableId().equals(tableId)) {
                  sweeps.add(sweep);
                }
              });
    }
    return sweeps;
  }

  private void add(Sweep sweep) {
    record Transition(int from, @Nullable Instant since) {}
    Map<Transition, Integer> transitions = new HashMap<>();
    for (Sweep.Entry entry : sweep.entries()) {
      int file = files.add(name(entry.key(), entry.etag()));
      if (RoutineLimits.mayLookUp(files.size())) {
        fileKeys.add(entry.key());
      }
      Transition transition = new Transition(waitOfFile.get(file), entry.unneededSince());
      if (transitions.putIfAbsent(transition, waits.size()) == null) {
        List<Wait> recorded = new ArrayList<>(waits.get(transition.from()));
        recorded.add(new Wait(sweep.heads(), transition.since()));
        waits.add(recorded);
      }
      waitOfFile.set(file, Objects.requireNonNull(transitions.get(transition)));
    }
  }

  /** Of every sweep, even one that belongs to a table that is gone. */
  public List<String> keys() {
    return keys;
  }

  /** Empty if they are too many to look up. */
  Optional<Set<String>> fileKeys() {
    return RoutineLimits.mayLookUp(files.size()) ? Optional.of(fileKeys) : Optional.empty();
  }

  /** Whether a cleanup means to delete the file. */
  public boolean names(TableFile file) {
    return numberOf(file) != NameIndex.ABSENT;
  }

  boolean anyIsSettling() {
    return waits.stream().flatMap(List::stream).anyMatch(wait -> wait.since() != null);
  }

  /**
   * Finds the garbage among the files of a history that was listed after the sweeps were read.
   * Where two sweeps name a file, the one that knows less counts.
   */
  Function<TableFile, Optional<GarbageFile>> garbageIn(History history) {
    Map<Map<String, Long>, Boolean> hasNoGap = new HashMap<>();
    List<Optional<Instant>> since = new ArrayList<>();
    for (List<Wait> recorded : waits) {
      boolean allWait =
          recorded.stream()
              .allMatch(
                  wait ->
                      wait.since() != null
                          && hasNoGap.computeIfAbsent(
                              wait.heads(), heads -> VersionGaps.noneSince(heads, history)));
      since.add(
          allWait
              ? recorded.stream()
                  .map(wait -> Objects.requireNonNull(wait.since()))
                  .max(Comparator.naturalOrder())
              : Optional.empty());
    }
    return file -> {
      int number = numberOf(file);
      return number == NameIndex.ABSENT
          ? Optional.empty()
          : Optional.of(new GarbageFile(file, since.get(waitOfFile.get(number)).orElse(null)));
    };
  }

  private int numberOf(TableFile file) {
    return files.size() == 0
        ? NameIndex.ABSENT
        : files.find(name(file.key(), file.object().etag()));
  }

  private static NameHash name(String key, String etag) {
    return NameHash.of(key + "\n" + etag);
  }
}

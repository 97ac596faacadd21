package dev.squire.operator.run;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs that wait in the {@link RunQueue}. One slot of a large database brings thousands, and
 * each of their passes asks whose turn it is, so they are kept in order.
 */
final class WaitingRuns {
  static final Comparator<QueuedRun> OLDEST_THEN_NEEDIEST =
      Comparator.comparing(QueuedRun::due)
          .thenComparing(Comparator.comparingLong(QueuedRun::need).reversed())
          .thenComparing(QueuedRun::uid);

  record Waiting(QueuedRun run, Instant since) {
    Instant notBefore() {
      return run.sharing() == null ? since : since.plus(run.sharing().gatherTime());
    }
  }

  /** The runs of a namespace that can share a worker, or those that can share none. */
  private record Line(String namespace, @Nullable List<?> sharing) {
    static Line of(QueuedRun run) {
      return new Line(run.namespace(), run.sharing() == null ? null : run.sharing().key());
    }
  }

  private final Map<String, Waiting> byUid = new HashMap<>();
  private final Map<Line, Set<Waiting>> byLine = new HashMap<>();
  private final Map<String, Set<Waiting>> byTable = new HashMap<>();

  /** A run that waits already keeps its time. */
  void put(QueuedRun run, Instant now) {
    Waiting entry = new Waiting(run, get(run.uid()).map(Waiting::since).orElse(now));
    remove(run.uid());
    byUid.put(run.uid(), entry);
    addTo(byLine, Line.of(run), entry);
    addTo(byTable, run.table(), entry);
  }

  void remove(String uid) {
    Waiting entry = byUid.remove(uid);
    if (entry != null) {
      removeFrom(byLine, Line.of(entry.run()), entry);
      removeFrom(byTable, entry.run().table(), entry);
    }
  }

  Optional<Waiting> get(String uid) {
    return Optional.ofNullable(byUid.get(uid));
  }

  boolean isEmpty() {
    return byUid.isEmpty();
  }

  /** Each has a run, and is in order. */
  Collection<Set<Waiting>> lines() {
    return byLine.values();
  }

  /** The line that this run is in, or would be in. */
  Set<Waiting> lineOf(QueuedRun run) {
    return byLine.getOrDefault(Line.of(run), Set.of());
  }

  Stream<QueuedRun> ofTable(String table) {
    return byTable.getOrDefault(table, Set.of()).stream().map(Waiting::run);
  }

  private static <K> void addTo(Map<K, Set<Waiting>> index, K key, Waiting entry) {
    index
        .computeIfAbsent(
            key, unused -> new TreeSet<>(Comparator.comparing(Waiting::run, OLDEST_THEN_NEEDIEST)))
        .add(entry);
  }

  private static <K> void removeFrom(Map<K, Set<Waiting>> index, K key, Waiting entry) {
    index.computeIfPresent(
        key, (unused, entries) -> entries.remove(entry) && entries.isEmpty() ? null : entries);
  }
}

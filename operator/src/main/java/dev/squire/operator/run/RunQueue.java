package dev.squire.operator.run;

import static dev.squire.operator.run.WaitingRuns.OLDEST_THEN_NEEDIEST;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.squire.Time;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.Operation;
import dev.squire.operator.run.WaitingRuns.Waiting;
import dev.squire.operator.worker.Launch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides which run starts next. A table runs one cleanup, one verification and one committing run
 * at a time, each the oldest that waits, so no operation starves another. Under the limit on
 * workers the namespaces take turns.
 *
 * <p>A run that may share its worker gathers others when its turn comes. It holds them until their
 * statuses are written, so that none starts twice.
 */
final class RunQueue {
  /** A run that has its turn, and a name that all the runs of its worker have here. */
  record Running(QueuedRun run, String worker) {
    static Running of(MaintenanceRun active) {
      return new Running(QueuedRun.active(active), Launch.active(active).workerId());
    }
  }

  private final int limit;
  private final Time time;
  private final Map<String, Running> running = new HashMap<>();
  private final WaitingRuns waiting = new WaitingRuns();

  /** For each run that is gathering others, the UIDs that it holds. */
  private final Map<QueuedRun, Set<String>> gathering = new HashMap<>();

  private final Map<String, Long> lastTurnByNamespace = new HashMap<>();
  private long turns;
  private boolean restored;

  RunQueue(int limit, Time time) {
    if (limit < 1) {
      throw new IllegalArgumentException("squire.max-concurrent-runs must be at least 1.");
    }
    this.limit = limit;
    this.time = time;
  }

  /** Counts the runs that an earlier leader started. Only the first call does anything. */
  synchronized void restore(Supplier<List<Running>> active) {
    if (!restored) {
      active.get().forEach(this::markRunning);
      restored = true;
    }
  }

  /** Counts a run whose worker is known to be active. */
  synchronized void markRunning(Running active) {
    waiting.remove(active.run().uid());
    running.put(active.run().uid(), active);
  }

  /**
   * Whether the run may start now. If not, it has a place in the queue. If so and it may share its
   * worker, {@link #endGathering} must follow.
   */
  synchronized boolean admit(QueuedRun run) {
    if (isHeld(run.uid())) {
      return false;
    }
    if (!running.containsKey(run.uid())) {
      waiting.put(run, time.now());
      if (!next().equals(Optional.of(run))) {
        return false;
      }
      markRunning(new Running(run, run.uid()));
      lastTurnByNamespace.put(run.namespace(), ++turns);
    }
    if (run.sharing() != null) {
      gathering.put(run, new HashSet<>());
    }
    return true;
  }

  /** Whether another run's pass is starting this one. */
  synchronized boolean isHeld(String runUid) {
    return gathering.values().stream().anyMatch(held -> held.contains(runUid));
  }

  /** For how long the run still waits for others to share its worker. Empty once that is over. */
  synchronized Optional<Duration> gatherTimeLeft(String runUid) {
    return waiting
        .get(runUid)
        .map(entry -> Duration.between(time.now(), entry.notBefore()))
        .filter(left -> left.compareTo(Duration.ZERO) > 0);
  }

  /** The admitted run, and those of its table that can join it, in the order to work in. */
  synchronized List<QueuedRun> takeOwnTable(QueuedRun first) {
    return take(first, first);
  }

  /** Likewise for the next table that can join the admitted run. Empty if there is none. */
  synchronized List<QueuedRun> takeNextTable(QueuedRun first) {
    // The table's other runs may be on their way.
    Instant settled = time.now().minus(WorkerSharing.BRIEFLY);
    return waiting.lineOf(first).stream()
        .filter(entry -> !entry.since().isAfter(settled))
        .map(Waiting::run)
        .filter(first::canShareWith)
        .filter(isFree())
        .findFirst()
        .map(next -> take(first, next))
        .orElse(List.of());
  }

  synchronized void endGathering(QueuedRun first) {
    gathering.remove(first);
  }

  synchronized void leave(String runUid) {
    waiting.remove(runUid);
    running.remove(runUid);
    if (waiting.isEmpty() && running.isEmpty()) {
      lastTurnByNamespace.clear();
    }
  }

  /** The run that would be admitted now. */
  synchronized Optional<QueuedRun> next() {
    Map<String, Set<String>> workers =
        running.values().stream()
            .collect(
                groupingBy(active -> active.run().namespace(), mapping(Running::worker, toSet())));
    if (workers.values().stream().mapToInt(Set::size).sum() >= limit) {
      return Optional.empty();
    }
    Instant now = time.now();
    Predicate<QueuedRun> isFree = isFree();
    return waiting.lines().stream()
        .filter(line -> !isBeingGathered(line))
        .flatMap(
            line ->
                line.stream()
                    .filter(
                        entry -> entry.run().sharing() == null || !entry.notBefore().isAfter(now))
                    .map(Waiting::run)
                    .filter(isFree)
                    .findFirst()
                    .stream())
        .min(
            Comparator.<QueuedRun>comparingInt(
                    run -> workers.getOrDefault(run.namespace(), Set.of()).size())
                .thenComparingLong(run -> lastTurnByNamespace.getOrDefault(run.namespace(), 0L))
                .thenComparing(OLDEST_THEN_NEEDIEST));
  }

  /** One worker does a table's runs one after another, so they do not exclude each other. */
  private List<QueuedRun> take(QueuedRun first, QueuedRun ofTable) {
    Set<String> busy = busyGroups(active -> !active.run().uid().equals(ofTable.uid()));
    List<QueuedRun> taken = new ArrayList<>();
    Stream.concat(
            Stream.of(ofTable),
            waiting
                .ofTable(ofTable.table())
                .filter(first::canShareWith)
                .filter(run -> !busy.contains(run.exclusionGroup())))
        .distinct()
        .sorted(
            Comparator.<QueuedRun>comparingInt(run -> Operation.ORDER.indexOf(run.operation()))
                .thenComparing(OLDEST_THEN_NEEDIEST))
        .forEachOrdered(
            run -> {
              if (run.after() == null
                  || run.equals(ofTable)
                  || taken.stream().anyMatch(earlier -> earlier.uid().equals(run.after()))) {
                taken.add(run);
              }
            });
    for (QueuedRun run : taken) {
      markRunning(new Running(run, first.uid()));
      gathering.computeIfAbsent(first, unused -> new HashSet<>()).add(run.uid());
    }
    return taken;
  }

  /** Two that gathered at once would each fill half a worker. */
  private boolean isBeingGathered(Set<Waiting> line) {
    return gathering.keySet().stream().anyMatch(line.iterator().next().run()::canShareWith);
  }

  private Predicate<QueuedRun> isFree() {
    Set<String> busy = busyGroups(any -> true);
    return run -> run.after() == null && !busy.contains(run.exclusionGroup());
  }

  private Set<String> busyGroups(Predicate<Running> counted) {
    return running.values().stream()
        .filter(counted)
        .map(active -> active.run().exclusionGroup())
        .collect(toSet());
  }
}

package dev.squire.operator.run;

import dev.squire.api.MaintenanceRun;
import dev.squire.api.Operation;
import dev.squire.operator.kube.Names;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Decides which run starts next. A table runs one cleanup, one verification and one committing run
 * at a time, each the oldest that waits, so no operation starves another. Under the overall limit
 * the namespaces take turns.
 */
final class RunQueue {
  /**
   * @param lane runs in one lane never overlap
   * @param created sorts as text
   */
  record Ticket(String uid, ResourceID id, String namespace, String lane, String created) {
    static Ticket of(MaintenanceRun run) {
      ObjectMeta metadata = run.getMetadata();
      Operation operation = run.getSpec().operation();
      String kind = operation.commits() ? "commits" : operation.label();
      return new Ticket(
          metadata.getUid(),
          ResourceID.fromResource(run),
          metadata.getNamespace(),
          Names.of(metadata.getNamespace(), run.getSpec().tableRef().name()) + " " + kind,
          metadata.getCreationTimestamp());
    }
  }

  private final int limit;
  private final Map<String, Ticket> running = new HashMap<>();
  private final Map<String, Ticket> waiting = new HashMap<>();
  private final Map<String, Long> lastTurnByNamespace = new HashMap<>();
  private long turns;
  private boolean restored;

  RunQueue(int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("squire.max-concurrent-runs must be at least 1.");
    }
    this.limit = limit;
  }

  /** Counts the runs that an earlier leader started. Only the first call does anything. */
  synchronized void restore(Supplier<List<Ticket>> active) {
    if (!restored) {
      active.get().forEach(this::occupy);
      restored = true;
    }
  }

  /** Counts a run whose worker is known to be active. */
  synchronized void occupy(Ticket ticket) {
    waiting.remove(ticket.uid());
    running.put(ticket.uid(), ticket);
  }

  /** Whether the run may start now. If not, it has a place in the queue. */
  synchronized boolean admit(Ticket ticket) {
    if (running.containsKey(ticket.uid())) {
      return true;
    }
    waiting.put(ticket.uid(), ticket);
    if (!next().equals(Optional.of(ticket))) {
      return false;
    }
    occupy(ticket);
    lastTurnByNamespace.put(ticket.namespace(), ++turns);
    return true;
  }

  synchronized void leave(String runUid) {
    waiting.remove(runUid);
    running.remove(runUid);
    if (waiting.isEmpty() && running.isEmpty()) {
      lastTurnByNamespace.clear();
    }
  }

  /** The run that would be admitted now. */
  synchronized Optional<Ticket> next() {
    if (running.size() >= limit) {
      return Optional.empty();
    }
    Set<String> busy = running.values().stream().map(Ticket::lane).collect(Collectors.toSet());
    Map<String, Long> load =
        running.values().stream()
            .collect(Collectors.groupingBy(Ticket::namespace, Collectors.counting()));
    return waiting.values().stream()
        .filter(ticket -> !busy.contains(ticket.lane()))
        .min(
            Comparator.<Ticket>comparingLong(ticket -> load.getOrDefault(ticket.namespace(), 0L))
                .thenComparingLong(
                    ticket -> lastTurnByNamespace.getOrDefault(ticket.namespace(), 0L))
                .thenComparing(Ticket::created)
                .thenComparing(Ticket::uid));
  }
}

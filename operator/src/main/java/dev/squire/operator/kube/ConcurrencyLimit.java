package dev.squire.operator.kube;

import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps one kind of work, or one bucket that hangs, from taking all of the SDK's threads. A pass
 * over the limit does not wait on a thread: it ends at once, and an event starts it again.
 */
public final class ConcurrencyLimit {
  /**
   * {@code application.properties} gives the SDK as many threads as these have together. It never
   * ends one, and each comes to hold about 300 KiB.
   */
  public enum WorkKind {
    GRANT(32, 8),
    RENEWAL(24, 8),
    /** Leases that have ended or been refused, of which thousands must not hold up a new one. */
    RECHECK(16, 4),
    TABLE(16, 4),
    RUN(16, 4),
    DATABASE(4, 2),
    POD(6, 6),
    POLICY(2, 2);

    final int threads;
    final int threadsPerBucket;

    WorkKind(int threads, int threadsPerBucket) {
      this.threads = threads;
      this.threadsPerBucket = threadsPerBucket;
    }
  }

  /** The passes that share a limit. The bucket is empty for work that is not known to reach one. */
  public record Group(WorkKind kind, String bucket) {}

  private final List<Group> running = new ArrayList<>();
  private final Map<Group, Set<ResourceID>> waiting = new LinkedHashMap<>();

  /** Whether the pass may run now. If not, its resource waits in its group's line. */
  synchronized boolean tryAcquire(ResourceID resource, Group group) {
    if (!hasRoom(running, group)) {
      waiting.computeIfAbsent(group, unused -> new LinkedHashSet<>()).add(resource);
      return false;
    }
    remove(resource);
    running.add(group);
    return true;
  }

  synchronized void release(Group group) {
    running.remove(group);
    // To the back, or the line that has waited longest would take every thread that comes free.
    Optional.ofNullable(waiting.remove(group)).ifPresent(line -> waiting.put(group, line));
  }

  /**
   * Takes the first resource out of each line that can move. No thread is kept for it, since a
   * resource that is being deleted may never get its pass.
   */
  synchronized List<ResourceID> takeNext() {
    List<ResourceID> next = new ArrayList<>();
    List<Group> expected = new ArrayList<>(running);
    waiting.forEach(
        (group, line) -> {
          if (hasRoom(expected, group)) {
            next.add(line.iterator().next());
            expected.add(group);
          }
        });
    next.forEach(this::remove);
    return next;
  }

  synchronized void remove(ResourceID resource) {
    waiting.values().removeIf(line -> line.remove(resource) && line.isEmpty());
  }

  private static boolean hasRoom(List<Group> passes, Group group) {
    return Collections.frequency(passes, group) < group.kind().threadsPerBucket
        && passes.stream().filter(other -> other.kind() == group.kind()).count()
            < group.kind().threads;
  }
}

package dev.squire.operator.kube;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Lets only a few tasks of each lane at an executor at a time. The others wait in order and hold no
 * thread, so a lane whose tasks hang holds up no other.
 */
public final class Lanes {
  private static final class Lane {
    final Queue<Runnable> waiting = new ArrayDeque<>();
    int running;
  }

  private final Executor executor;
  private final int width;
  private final Map<String, Lane> busy = new HashMap<>();

  public Lanes(Executor executor, int width) {
    this.executor = executor;
    this.width = width;
  }

  public void execute(String lane, Runnable task) {
    if (enter(lane, task)) {
      start(lane, task);
    }
  }

  private void start(String lane, Runnable task) {
    executor.execute(
        () -> {
          try {
            task.run();
          } finally {
            Runnable next = leave(lane);
            if (next != null) {
              start(lane, next);
            }
          }
        });
  }

  private synchronized boolean enter(String name, Runnable task) {
    Lane lane = busy.computeIfAbsent(name, unused -> new Lane());
    if (lane.running == width) {
      lane.waiting.add(task);
      return false;
    }
    lane.running++;
    return true;
  }

  /** Returns the task that takes the place over. */
  private synchronized @Nullable Runnable leave(String name) {
    Lane lane = requireNonNull(busy.get(name));
    Runnable next = lane.waiting.poll();
    if (next == null && --lane.running == 0) {
      busy.remove(name);
    }
    return next;
  }
}

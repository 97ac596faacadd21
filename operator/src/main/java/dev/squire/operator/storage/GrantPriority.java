package dev.squire.operator.storage;

import dev.squire.Time;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Pauses the work that can wait while a lease is being granted. A grant is a dozen requests in a
 * row, and each would queue for the processor behind that work, of which a new leader has some for
 * every table and lease.
 *
 * <p>No pause begins until the last has been over for as long as it took. So neither a flood of
 * leases nor a bucket that hangs takes more than half the time from other work.
 */
public final class GrantPriority {
  static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

  private static final Duration STEP = Duration.ofMillis(5);

  private record Pause(long startNanos, long endNanos) {}

  private final Time time;
  private volatile Pause last;

  GrantPriority(Time time) {
    this.time = time;
    long now = time.nanoTime();
    this.last = new Pause(now, now);
  }

  /** Runs a pass that a new lease waits for. */
  public <T> T during(Supplier<T> grant) {
    Optional<Pause> pause = begin();
    try {
      return grant.get();
    } finally {
      pause.ifPresent(this::end);
    }
  }

  /** Returns once no pause is on. */
  public void awaitTurn() {
    while (time.nanoTime() - last.endNanos() < 0) {
      time.sleep(STEP);
    }
  }

  private synchronized Optional<Pause> begin() {
    long now = time.nanoTime();
    if (now - last.endNanos() < last.endNanos() - last.startNanos()) {
      return Optional.empty();
    }
    last = new Pause(now, now + LONGEST_PAUSE.toNanos());
    return Optional.of(last);
  }

  private synchronized void end(Pause pause) {
    long now = time.nanoTime();
    // One that has run out may have been followed by another grant's.
    if (now - pause.endNanos() < 0) {
      last = new Pause(pause.startNanos(), now);
    }
  }
}

package dev.squire.store;

import dev.squire.Time;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The requests that one process may send to one bucket. It spaces them evenly under a ceiling, and
 * slows down further when the store throttles them.
 */
public final class RequestBudget implements RequestListener {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration RECENTLY = Duration.ofSeconds(30);
  private static final double SHARE_KEPT = 0.6;

  /** The renewal of a pin may be among the requests that wait. */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** A process that was nearly idle was throttled for what others sent, and measures nothing. */
  private static final int LOWEST_MEASURE = 20;

  private final Time time;
  private final DoubleSupplier ceiling;
  private final RecoveringLimit limit;

  /** When each request of the last second was sent. */
  private final Deque<Long> sent = new ArrayDeque<>();

  private long nextFree;

  /**
   * @param ceiling the most requests per second, or infinity; it is asked before each request
   */
  public RequestBudget(Time time, DoubleSupplier ceiling) {
    this.time = time;
    this.ceiling = ceiling;
    this.limit = new RecoveringLimit(time);
    this.nextFree = time.nanoTime();
  }

  @Override
  public void beforeRequest() {
    Duration wait = reserve(1);
    if (!wait.isZero()) {
      time.sleep(wait);
    }
    recordSent();
  }

  /** Makes later requests wait for some that went round the budget, such as an engine's. */
  public void charge(long requests) {
    reserve(requests);
  }

  @Override
  public void throttled() {
    throttled(0);
  }

  /**
   * @param besides the requests per second that have been going round the budget
   */
  public synchronized void throttled(double besides) {
    // The requests that were in flight together are refused together, and that is one complaint.
    if (!limit.wasLoweredWithin(SECOND)) {
      forgetOld();
      limit.lowerTo(
          SHARE_KEPT * Math.min(perSecond(), Math.max(sent.size() + besides, LOWEST_MEASURE)));
      // The store still counts the last second's requests, and would refuse a prompt retry too.
      if (!sent.isEmpty()) {
        long pause = Math.min(nanosFor(sent.size()), LONGEST_PAUSE.toNanos());
        nextFree = Math.max(nextFree, sent.element() + pause);
      }
    }
  }

  /** The limit now. Infinite while there is none. */
  public double perSecond() {
    return Math.min(ceiling.getAsDouble(), limit.perSecond());
  }

  /** The requests per second that it has slowed to. Null unless the store has just throttled it. */
  public @Nullable Integer throttledTo() {
    return limit.wasLoweredWithin(RECENTLY) ? Integer.valueOf((int) limit.perSecond()) : null;
  }

  private synchronized Duration reserve(long requests) {
    long now = time.nanoTime();
    long wait = Math.max(0, nextFree - now);
    nextFree = now + wait + nanosFor(requests);
    return Duration.ofNanos(wait);
  }

  private long nanosFor(long requests) {
    return (long) (requests * (SECOND.toNanos() / perSecond()));
  }

  private synchronized void recordSent() {
    forgetOld();
    sent.add(time.nanoTime());
  }

  private void forgetOld() {
    long now = time.nanoTime();
    while (!sent.isEmpty() && now - sent.element() >= SECOND.toNanos()) {
      sent.remove();
    }
  }
}

package dev.squire.cli.budget;

import dev.squire.Time;
import dev.squire.store.RequestBudget;
import dev.squire.store.RequestListener;
import java.time.Duration;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One bucket's budget, divided between Squire and its engines. An engine cannot ask before each
 * request. So a share is set aside for as long as its call lasts, and it paces itself.
 */
public final class DividedBudget implements RequestListener {
  private static final double SHARE_OF_ALL_ENGINES = 0.5;

  private final Time time;
  private final DoubleSupplier ceiling;
  private final RequestBudget budget;
  private final double shareOfEngine;
  private int calls;
  private double owed;
  private double lastEngineRate;

  /**
   * @param engines how many may work at once
   */
  public DividedBudget(Time time, DoubleSupplier ceiling, int engines) {
    this.time = time;
    this.ceiling = ceiling;
    this.budget = new RequestBudget(time, ceiling);
    this.shareOfEngine = SHARE_OF_ALL_ENGINES / engines;
  }

  /** One call of an engine, which has its share until it ends. */
  final class EngineCall {
    private final long began = time.nanoTime();
    private final double whole = budget.perSecond();

    double perSecond() {
      return whole * shareOfEngine;
    }

    /** Never below {@link #perSecond}, even if the ceiling has fallen since. */
    double ceiling() {
      return Math.max(whole, ceiling.getAsDouble()) * shareOfEngine;
    }

    void end(long requests, boolean throttled) {
      double seconds = (double) (time.nanoTime() - began) / Duration.ofSeconds(1).toNanos();
      leave(requests / Math.max(1, seconds));
      // A budget that has fallen meanwhile has heard of this spell already.
      if (throttled && budget.perSecond() >= whole) {
        throttled();
      }
      // No more than a second's worth, or the renewal of a pin might wait for too long.
      double excess = Math.min(requests - perSecond() * seconds, budget.perSecond());
      if (excess >= 1) {
        budget.charge((long) excess);
      }
    }
  }

  synchronized EngineCall beginEngineCall() {
    calls++;
    return new EngineCall();
  }

  @Override
  public void beforeRequest() {
    long forEngines = takeOwed();
    budget.beforeRequest();
    budget.charge(forEngines);
  }

  @Override
  public synchronized void throttled() {
    budget.throttled(lastEngineRate);
  }

  @Nullable Integer throttledTo() {
    return budget.throttledTo();
  }

  private synchronized void leave(double rate) {
    calls--;
    lastEngineRate = rate;
  }

  /** The turns that go to the engines for each of Squire's. */
  private synchronized long takeOwed() {
    double share = Math.min(calls * shareOfEngine, SHARE_OF_ALL_ENGINES);
    owed += share / (1 - share);
    long turns = (long) owed;
    owed -= (double) turns;
    return turns;
  }
}

package dev.squire.cli.budget;

import dev.squire.store.RequestListener;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the requests of one run and its engine, and keeps them to a budget if there is one. */
public final class RunRequests implements RequestListener {
  private final @Nullable DividedBudget budget;
  private final LongAdder count = new LongAdder();
  private DividedBudget.@Nullable EngineCall call;

  public RunRequests(@Nullable DividedBudget budget) {
    this.budget = budget;
  }

  @Override
  public void beforeRequest() {
    count.increment();
    if (budget != null) {
      budget.beforeRequest();
    }
  }

  @Override
  public void throttled() {
    if (budget != null) {
      budget.throttled();
    }
  }

  /** Returns the requests per second with which the engine may begin this call, or infinity. */
  public double beforeEngineCall() {
    call = budget == null ? null : budget.beginEngineCall();
    return call == null ? Double.POSITIVE_INFINITY : call.perSecond();
  }

  /** The requests per second to which the engine may recover within this call, or infinity. */
  public double engineCeiling() {
    return call == null ? Double.POSITIVE_INFINITY : call.ceiling();
  }

  /** With what the engine says that it has sent and met. */
  public void afterEngineCall(long requests, boolean throttled) {
    count.add(requests);
    if (call != null) {
      call.end(requests, throttled);
    }
  }

  public long count() {
    return count.sum();
  }

  /** As {@link dev.squire.store.RequestBudget#throttledTo}. */
  public @Nullable Integer throttledTo() {
    return budget == null ? null : budget.throttledTo();
  }
}

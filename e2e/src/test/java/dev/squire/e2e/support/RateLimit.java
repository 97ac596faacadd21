package dev.squire.e2e.support;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/** A fault for {@link FaultProxy}: it answers 503 to what exceeds a rate in any one second. */
public final class RateLimit implements Function<FaultProxy.Request, FaultProxy.Answer> {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();

  private final int perSecond;
  private final Deque<Long> served = new ArrayDeque<>();
  private final List<Long> refused = new ArrayList<>();
  private long requests;

  public RateLimit(int perSecond) {
    this.perSecond = perSecond;
  }

  @Override
  public synchronized FaultProxy.Answer apply(FaultProxy.Request request) {
    long now = System.nanoTime();
    served.removeIf(time -> now - time >= SECOND);
    requests++;
    if (served.size() >= perSecond) {
      refused.add(now);
      return FaultProxy.Answer.error(503, "SlowDown");
    }
    served.add(now);
    return null;
  }

  /** All of them, throttled or not. */
  public synchronized long requests() {
    return requests;
  }

  public synchronized long throttled() {
    return refused.size();
  }

  /** Leaves out the second after the first refusal, in which a client only learns of the limit. */
  public synchronized long throttledOnceKnown() {
    return refused.stream().filter(time -> time - refused.get(0) >= SECOND).count();
  }
}

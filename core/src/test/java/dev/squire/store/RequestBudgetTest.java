package dev.squire.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.Time;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestBudgetTest {
  private long nanos;
  private double ceiling = Double.POSITIVE_INFINITY;

  private final Time time =
      new Time() {
        @Override
        public Instant now() {
          return Instant.EPOCH.plusNanos(nanos);
        }

        @Override
        public long nanoTime() {
          return nanos;
        }

        @Override
        public void sleep(Duration duration) {
          nanos += duration.toNanos();
        }
      };

  private final RequestBudget budget = new RequestBudget(time, () -> ceiling);

  @Test
  void requestsWaitOnlyUnderACeilingAndFollowItsChanges() {
    assertThat(timeFor(1000)).isZero();

    ceiling = 10;
    assertThat(timeFor(11)).isEqualTo(Duration.ofSeconds(1));

    ceiling = 100;
    assertThat(timeFor(101)).isEqualTo(Duration.ofMillis(1100));
  }

  @Test
  void anEnginesRequestsArePaidForByTheNext() {
    ceiling = 10;
    budget.charge(30);

    assertThat(timeFor(1)).isEqualTo(Duration.ofSeconds(3));
  }

  @Test
  void refusalsThatComeTogetherSlowItOnceAndAreForgottenInTime() {
    timeFor(200);
    for (int refusal = 0; refusal < 16; refusal++) {
      budget.throttled();
    }
    assertThat(budget.throttledTo()).isEqualTo(120);

    time.sleep(Duration.ofMinutes(1));
    assertThat(budget.perSecond()).isEqualTo(240);
    assertThat(budget.throttledTo()).isNull();

    time.sleep(Duration.ofMinutes(9));
    assertThat(budget.perSecond()).isInfinite();
  }

  @Test
  void aRefusedBurstIsPaidForAtTheNewRateBeforeAnythingIsRetried() {
    timeFor(100);
    time.sleep(Duration.ofMillis(200));

    budget.throttled();

    assertThat(budget.throttledTo()).isEqualTo(60);
    assertThat(timeFor(1).toMillis()).isEqualTo(100_000 / 60 - 200);
  }

  @Test
  void thePauseIsShortEvenIfTheCeilingHasJustFallen() {
    timeFor(1000);
    ceiling = 4;

    budget.throttled();

    assertThat(timeFor(1)).isEqualTo(Duration.ofSeconds(2));
  }

  @Test
  void aProcessThatWasNearlyIdleDoesNotPauseForWhatOthersSent() {
    timeFor(2);
    time.sleep(Duration.ofMillis(200));

    budget.throttled();

    assertThat(timeFor(1)).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 50, 500})
  void itFindsTheRateOfAStoreAndIsRarelyRefused(int storeRate) {
    int accepted = 0;
    int refused = 0;
    double tokens = storeRate;
    long last = nanos;
    while (nanos < Duration.ofMinutes(10).toNanos()) {
      budget.beforeRequest();
      tokens = Math.min(storeRate, tokens + (nanos - last) * 1e-9 * storeRate);
      last = nanos;
      if (tokens >= 1) {
        tokens--;
        accepted++;
      } else {
        refused++;
        budget.throttled();
      }
      time.sleep(Duration.ofMillis(1));
    }

    assertThat(refused).isPositive().isLessThan(accepted / 100);
    assertThat(accepted).isGreaterThan(storeRate * 600 / 2);
  }

  private Duration timeFor(int requests) {
    long start = nanos;
    for (int request = 0; request < requests; request++) {
      budget.beforeRequest();
    }
    return Duration.ofNanos(nanos - start);
  }
}

package dev.squire.cli.budget;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.cli.SleepingTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DividedBudgetTest {
  private final SleepingTime time = new SleepingTime();

  @Test
  void squireAndItsEnginesTogetherKeepToTheCeiling() {
    DividedBudget budget = new DividedBudget(time, () -> 100, 2);
    RunRequests first = new RunRequests(budget);
    RunRequests second = new RunRequests(budget);

    double engines = first.beforeEngineCall() + second.beforeEngineCall();
    assertThat(engines + sentInASecond(budget)).isBetween(99.0, 101.0);

    first.afterEngineCall(25, false);
    second.afterEngineCall(25, false);
    assertThat(sentInASecond(budget)).isBetween(99, 101);
    assertThat(first.count()).isEqualTo(25);
  }

  @Test
  void anEngineThatIsThrottledSlowsTheBudgetFromItsOwnRate() {
    RunRequests run = new RunRequests(new DividedBudget(time, () -> Double.POSITIVE_INFINITY, 1));

    assertThat(run.beforeEngineCall()).isInfinite();
    time.sleep(Duration.ofSeconds(10));
    run.afterEngineCall(10_000, true);

    assertThat(run.throttledTo()).isEqualTo(600);
    assertThat(run.beforeEngineCall()).isEqualTo(300);
  }

  @Test
  void anEngineThatTellsLateOfTheSameSpellDoesNotSlowItTwice() {
    DividedBudget budget = new DividedBudget(time, () -> 20, 1);
    RunRequests run = new RunRequests(budget);

    run.beforeEngineCall();
    budget.throttled();
    time.sleep(Duration.ofSeconds(2));
    run.afterEngineCall(10, true);

    assertThat(run.throttledTo()).isEqualTo(12);
  }

  @Test
  void anEngineThatBeginsSlowlyMayRecoverToItsShareOfTheCeiling() {
    DividedBudget budget = new DividedBudget(time, () -> 100, 1);
    RunRequests run = new RunRequests(budget);
    budget.throttled();

    assertThat(run.beforeEngineCall()).isEqualTo(6);
    assertThat(run.engineCeiling()).isEqualTo(50);
  }

  private int sentInASecond(DividedBudget budget) {
    long end = time.nanoTime() + Duration.ofSeconds(1).toNanos();
    int sent = 0;
    for (; time.nanoTime() < end; sent++) {
      budget.beforeRequest();
    }
    return sent;
  }
}

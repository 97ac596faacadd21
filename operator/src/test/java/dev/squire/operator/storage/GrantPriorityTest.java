package dev.squire.operator.storage;

import static dev.squire.operator.storage.GrantPriority.LONGEST_PAUSE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.squire.operator.FakeTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class GrantPriorityTest {
  private final FakeTime time = new FakeTime();
  private final GrantPriority priority = new GrantPriority(time);

  @Test
  void aGrantThatHangsHoldsOtherWorkUpNotForLong() {
    assertThat(priority.during(this::waitOfOtherWork)).isEqualTo(LONGEST_PAUSE);
    assertThat(waitOfOtherWork()).isZero();
  }

  @Test
  void aGrantThatFailsEndsItsPause() {
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                priority.during(
                    () -> {
                      throw new IllegalStateException();
                    }));

    assertThat(waitOfOtherWork()).isZero();
  }

  @Test
  void aFloodOfGrantsLeavesOtherWorkHalfTheTime() {
    priority.during(this::waitOfOtherWork);

    time.sleep(LONGEST_PAUSE.minusMillis(1));
    assertThat(priority.during(this::waitOfOtherWork)).isZero();
    time.sleep(Duration.ofMillis(1));
    assertThat(priority.during(this::waitOfOtherWork)).isEqualTo(LONGEST_PAUSE);
  }

  private Duration waitOfOtherWork() {
    long start = time.nanoTime();
    priority.awaitTurn();
    return Duration.ofNanos(time.nanoTime() - start);
  }
}

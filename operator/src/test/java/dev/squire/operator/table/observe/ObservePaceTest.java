package dev.squire.operator.table.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.Digests;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObservePaceTest {
  @ParameterizedTest
  @CsvSource({
    // interval, idle interval, idle for, without pins, with pins
    "PT30S, PT10M, PT-1H, PT30S, PT30S",
    "PT30S, PT10M, PT10M, PT30S, PT30S",
    "PT30S, PT10M, PT1H,  PT3M,  PT3M",
    "PT30S, PT10M, P9D,   PT10M, PT5M",
    "PT30S, PT6H,  P9D,   PT6H,  PT5M",
    "PT30S, PT0S,  P9D,   PT30S, PT30S",
    "PT1H,  PT10M, P9D,   PT1H,  PT1H"
  })
  void theWaitGrowsBetweenTheTwoIntervals(
      Duration interval, Duration idleInterval, Duration idleFor, Duration plain, Duration pinned) {
    ObservePace pace = new ObservePace(interval, idleInterval);

    assertThat(pace.withoutPins(idleFor)).isEqualTo(plain);
    assertThat(pace.withPins(idleFor)).isEqualTo(pinned);
  }

  @Test
  void tablesThatWereReadTogetherFallDueEvenly() {
    ObservePace pace = new ObservePace(Duration.ofSeconds(30), Duration.ofMinutes(10));

    Map<Long, Long> perMinute =
        IntStream.range(0, 10_000)
            .mapToObj(table -> pace.spread(pace.idleInterval(), Digests.hex("t" + table, 24)))
            .collect(
                Collectors.groupingBy(
                    wait -> wait.minusMillis(1).toMinutes(), Collectors.counting()));

    assertThat(perMinute.values()).hasSize(10).allMatch(count -> count > 850 && count < 1150);
  }
}

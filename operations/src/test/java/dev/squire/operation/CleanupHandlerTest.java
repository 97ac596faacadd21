package dev.squire.operation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CleanupHandlerTest {
  @ParameterizedTest
  @CsvSource({"P1D, 10", "PT6H, 40", "PT0S, 240"})
  void ofTenDaysHourlyCleanupsSomeLookForOrphans(Duration interval, long expected) {
    Instant start = Instant.parse("2026-01-01T00:17:00Z");

    assertThat(
            IntStream.range(0, 240)
                .mapToObj(hour -> start.plus(Duration.ofHours(hour)))
                .filter(
                    last ->
                        CleanupHandler.isFirstOfPeriod(
                            last, last.plus(Duration.ofHours(1)), interval, "uid"))
                .count())
        .isEqualTo(expected);
  }
}

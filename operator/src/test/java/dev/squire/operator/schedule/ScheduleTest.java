package dev.squire.operator.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
  private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

  /** 2026-01-01 is a Thursday. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      17 * * * *        | 2026-01-01T00:17:00Z
      */15 * * * *      | 2026-01-01T00:15:00Z
      5/20 3-4 * * *    | 2026-01-01T03:05:00Z
      0  2  *  *  ?     | 2026-01-01T02:00:00Z
      0 0 * * 0         | 2026-01-04T00:00:00Z
      0 0 * * 7         | 2026-01-04T00:00:00Z
      0 0 * * SUN       | 2026-01-04T00:00:00Z
      0 0 * * sun-tue   | 2026-01-04T00:00:00Z
      0 0 * * 0-6       | 2026-01-02T00:00:00Z
      0 0 * * 6-7       | 2026-01-03T00:00:00Z
      0 0 * * mon-fri   | 2026-01-02T00:00:00Z
      0 0 * * 6,0       | 2026-01-03T00:00:00Z
      0 0 * * */3       | 2026-01-03T00:00:00Z
      0 0 15 * 1        | 2026-01-05T00:00:00Z
      0 0 2 * 1         | 2026-01-02T00:00:00Z
      0 0 */10 * *      | 2026-01-11T00:00:00Z
      0 0 29 feb *      | 2028-02-29T00:00:00Z
      0 */24 * * *      | 2026-01-02T00:00:00Z
      */60 * * * *      | 2026-01-01T01:00:00Z
      5\t4 * * *        | 2026-01-01T04:05:00Z
      0 0 * * 5/2       | 2026-01-02T00:00:00Z
      0 0 * * sat-sun   | 2026-01-03T00:00:00Z
      0 0 */10 * 1      | 2026-01-05T00:00:00Z
      0 0 */1 * 1       | 2026-01-05T00:00:00Z
      0 0 20 * 0-6      | 2026-01-02T00:00:00Z
      @hourly           | 2026-01-01T01:00:00Z
      @daily            | 2026-01-02T00:00:00Z
      @weekly           | 2026-01-04T00:00:00Z
      @monthly          | 2026-02-01T00:00:00Z
      @yearly           | 2027-01-01T00:00:00Z
      """)
  void readsWhatACronJobReads(String line, Instant next) {
    assertThat(Schedule.parse(line, ZoneOffset.UTC).next(Instant.parse("2026-01-01T00:00:00Z")))
        .isEqualTo(next);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "61 * * * *",
        "* * * *",
        "0 0 0 * * *",
        "*/0 * * * *",
        "0 0 30 2 *",
        "@often",
        "0 22-2 * * *",
        "0 0 * * 8",
        "a b c d e",
        "0 0 * 13 *",
        ", * * * *",
        "- * * * *",
        "/ * * * *"
      })
  void refusesAWrongLineAndQuotesIt(String line) {
    assertThatThrownBy(() -> Schedule.parse(line, ZoneOffset.UTC))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("'" + line + "'");
  }

  @Test
  void aStepOfWeekdaysEndsOnSaturday() {
    assertThat(slots("0 0 * * 1/2", "2026-01-01T00:00+01:00", 3))
        .containsExactly(
            "2026-01-02T00:00+01:00", "2026-01-05T00:00+01:00", "2026-01-07T00:00+01:00");
  }

  @Test
  void aSlotInTheSkippedHourRunsWhenClocksGoForward() {
    assertThat(slots("30 2 * * *", "2026-03-28T00:00+01:00", 3))
        .containsExactly(
            "2026-03-28T02:30+01:00", "2026-03-29T03:00+02:00", "2026-03-30T02:30+02:00");
  }

  @Test
  void aSlotInTheRepeatedHourRunsOnceWhenClocksGoBack() {
    assertThat(slots("30 2 * * *", "2026-10-24T00:00+02:00", 3))
        .containsExactly(
            "2026-10-24T02:30+02:00", "2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00");
  }

  @Test
  void anHourlyScheduleKeepsItsRhythmThroughBothChanges() {
    assertThat(slots("0 * * * *", "2026-03-29T00:30+01:00", 3))
        .containsExactly(
            "2026-03-29T01:00+01:00", "2026-03-29T03:00+02:00", "2026-03-29T04:00+02:00");
    assertThat(slots("0 * * * *", "2026-10-25T01:30+02:00", 3))
        .containsExactly(
            "2026-10-25T02:00+02:00", "2026-10-25T02:00+01:00", "2026-10-25T03:00+01:00");
  }

  @Test
  void aDistantSlotIsFoundAcrossSeveralChanges() {
    assertThat(slots("@yearly", "2026-01-02T00:00+01:00", 1))
        .containsExactly("2027-01-01T00:00+01:00");
  }

  private static List<String> slots(String line, String after, int count) {
    Schedule schedule = Schedule.parse(line, PARIS);
    return Stream.iterate(schedule.next(OffsetDateTime.parse(after).toInstant()), schedule::next)
        .limit(count)
        .map(slot -> slot.atZone(PARIS).toOffsetDateTime().toString())
        .toList();
  }
}

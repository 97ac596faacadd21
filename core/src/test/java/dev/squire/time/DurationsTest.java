package dev.squire.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "90s,1m30s",
    "1h30m,1h30m",
    "168h,7d",
    "2w,14d",
    "1.5h,1h30m",
    "' 1d 12h ',1d12h",
    "0,0s",
    "250ms,250ms"
  })
  void readsWhatPeopleWrite(String typed, String printed) {
    assertThat(Durations.format(Durations.parse(typed))).isEqualTo(printed);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "7",
        "-1h",
        "1M",
        "3mo",
        "PT1H",
        "1y",
        "1h30",
        "1,5h",
        "99999999999999999999d"
      })
  void guessesAtNothing(String typed) {
    assertThatThrownBy(() -> Durations.parse(typed))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("Write");
  }
}

package dev.squire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
  @ParameterizedTest
  @CsvSource({
    "1,1",
    "500k,500000",
    "1.5Gi,1610612736",
    "10 GiB,10737418240",
    "2MB,2000000",
    "7B,7"
  })
  void readsSizesAsKubernetesAndPeopleWriteThem(String text, long bytes) {
    assertThat(Sizes.parse(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1", "1,5G", "1e9", "Gi", "9999999Pi", "0.1"})
  void turnsDownAnythingElse(String text) {
    assertThatThrownBy(() -> Sizes.parse(text)).hasMessageContaining("such as 500Mi");
  }
}

package dev.squire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EnvironmentTest {
  private final Environment twoAtOnce = Environment.system().limitedTo(2);
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final List<String> ended = new ArrayList<>();

  @Test
  void aSlowChangeHoldsUpNoOther() {
    twoAtOnce.changeEach(
        List.of("slow", "second", "third", "last"),
        this::change,
        (item, result) -> {
          ended.add(result);
          if (item.equals("last")) {
            released.complete(null);
          }
        });

    assertThat(ended).containsExactly("second", "third", "last", "slow");
  }

  @Test
  void afterAFailureTheChangesUnderWayEndAndNoOtherBegins() {
    assertThatThrownBy(
            () ->
                twoAtOnce.changeEach(
                    List.of("slow", "second", "third"),
                    this::change,
                    (item, result) -> {
                      ended.add(result);
                      released.complete(null);
                      throw new IllegalStateException(item);
                    }))
        .hasMessage("second")
        .hasSuppressedException(new IllegalStateException("slow"));

    assertThat(ended).containsExactly("second", "slow");
  }

  private String change(String item) {
    if (item.equals("slow")) {
      released.join();
    }
    return item;
  }
}

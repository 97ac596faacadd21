package dev.squire.operator.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class LanesTest {
  private final Deque<Runnable> started = new ArrayDeque<>();
  private final Lanes lanes = new Lanes(started::add, 2);
  private final List<String> done = new ArrayList<>();

  @Test
  void aFullLaneWaitsInOrderAndLetsOthersPass() {
    List.of("a1", "a2", "a3", "a4", "b1")
        .forEach(name -> lanes.execute(name.substring(0, 1), () -> done.add(name)));
    assertThat(started).hasSize(3);

    while (!started.isEmpty()) {
      started.remove().run();
    }

    assertThat(done).containsExactly("a1", "a2", "b1", "a3", "a4");
  }

  @Test
  void aTaskThatFailsGivesItsPlaceBack() {
    for (int i = 0; i < 3; i++) {
      lanes.execute(
          "a",
          () -> {
            throw new IllegalStateException();
          });
      assertThatThrownBy(started.remove()::run).isInstanceOf(IllegalStateException.class);
    }
  }
}

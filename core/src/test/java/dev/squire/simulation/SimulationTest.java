package dev.squire.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dseed=S} sets the first. */
@Execution(ExecutionMode.CONCURRENT)
class SimulationTest {
  private static final int SHARDS = 4;

  static IntStream shards() {
    return IntStream.range(0, SHARDS);
  }

  @ParameterizedTest
  @MethodSource("shards")
  void noSeedBreaksAPromise(int shard) {
    long first = Long.getLong("seed", 0);
    for (long seed = first + shard; seed < first + Long.getLong("seeds", 1000); seed += SHARDS) {
      Simulation simulation = new Simulation(seed, InjectedBug.NONE);
      assertThatCode(simulation::run)
          .as("replay with -Dseed=%d -Dseeds=1", seed)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void undosBringVersionsBack() {
    long broughtBack = 0;
    for (long seed = 0; seed < 100; seed++) {
      Simulation simulation = new Simulation(seed, InjectedBug.NONE);
      simulation.run();
      broughtBack += simulation.checker.broughtBack();
    }
    assertThat(broughtBack).isGreaterThan(30);
  }

  @Test
  void routineRunsDeleteFiles() {
    long deleted = 0;
    for (long seed = 0; seed < 20; seed++) {
      Simulation simulation = new Simulation(seed, InjectedBug.NONE);
      simulation.run();
      deleted += simulation.filesOfRoutineRuns;
    }
    assertThat(deleted).isGreaterThan(50);
  }

  @Test
  void aSeedReplaysExactly() {
    assertThat(new Simulation(7, InjectedBug.NONE).run())
        .isEqualTo(new Simulation(7, InjectedBug.NONE).run())
        .isNotEqualTo(new Simulation(8, InjectedBug.NONE).run());
  }

  /** It tests the simulation and not Squire, and some mistakes take hundreds of seeds to show. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "LIST_PINS_FIRST, granted to",
    "HEAD_FIRST, granted to",
    "DROP_DEAD_NOTICE, granted to",
    "NO_BATCH_NOTICE, granted to",
    "FORGET_OVERLAYS, listed but not whole",
    "SKIP_SETTLE, listed but not whole",
    "TRUST_NAMES, listed but not whole",
    "LOOK_INTO_WINDOW_ONCE, waiting but not whole",
    "UNDO_WITHOUT_PIN, listed but not whole",
    "FORGET_SIDECARS, stranded",
    "NEVER_SWEEP_AGAIN, garbage",
    "FORGET_FENCES, a fenced writer has written",
    "SCAN_UNDER_TAG, a leased scan has lost"
  })
  void catches(InjectedBug bug, String harm) {
    assertThatThrownBy(
            () -> LongStream.range(0, 20_000).forEach(seed -> new Simulation(seed, bug).run()))
        .isInstanceOf(InvariantViolation.class)
        .hasMessageStartingWith(harm);
  }
}

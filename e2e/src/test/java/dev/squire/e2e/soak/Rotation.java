package dev.squire.e2e.soak;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;

/** An actor that does one of its steps at a time, and all of them before it starts over. */
final class Rotation implements Runnable {
  private record Step(List<Command> commands, Runnable action) {}

  private final List<Step> steps = new ArrayList<>();
  private final Deque<Step> waiting = new ArrayDeque<>();
  private final Random random;
  private final Predicate<Command> isBehind;

  /**
   * @param isBehind whether a command has succeeded too seldom. Its step then comes up twice
   */
  Rotation(long seed, Predicate<Command> isBehind) {
    this.random = new Random(seed);
    this.isBehind = isBehind;
  }

  Rotation with(Runnable action, Command... commands) {
    steps.add(new Step(List.of(commands), action));
    return this;
  }

  @Override
  public void run() {
    if (waiting.isEmpty()) {
      List<Step> next = new ArrayList<>(steps);
      steps.stream().filter(step -> step.commands().stream().anyMatch(isBehind)).forEach(next::add);
      Collections.shuffle(next, random);
      waiting.addAll(next);
    }
    waiting.remove().action().run();
  }
}

package dev.squire.e2e.soak;

import java.util.Random;

/** What one run of a command has to bear. */
enum Disturbance {
  NONE,
  /** Some requests fail, stall or lose their response. */
  FAULTS,
  /** From one of its writes on, every request fails for longer than it retries. */
  OUTAGE,
  /** It is killed as it sends one of its writes, which may still land. */
  KILL;

  static Disturbance choose(Random random) {
    int percent = random.nextInt(100);
    return percent < 20 ? NONE : percent < 70 ? FAULTS : percent < 75 ? OUTAGE : KILL;
  }
}

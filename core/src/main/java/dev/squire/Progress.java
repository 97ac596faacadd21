package dev.squire;

/** Hears how far long work has come. */
@FunctionalInterface
public interface Progress {
  Progress NONE = (step, done, total) -> {};

  /** {@code total} is 0 for a step that is not counted. */
  void report(String step, long done, long total);

  /** Nothing more will be reported until the wait is over. */
  default void waiting(String why) {
    report(why, 0, 0);
  }
}

package dev.squire.simulation;

/** A broken promise, as opposed to a broken simulation. */
final class Violation extends AssertionError {
  private static final long serialVersionUID = 1;

  Violation(String promise) {
    super(promise);
  }
}

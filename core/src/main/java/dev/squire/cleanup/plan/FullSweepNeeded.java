package dev.squire.cleanup.plan;

/** A routine run is in doubt, or would cost more than a listing. */
final class FullSweepNeeded extends RuntimeException {
  private static final long serialVersionUID = 1;
}

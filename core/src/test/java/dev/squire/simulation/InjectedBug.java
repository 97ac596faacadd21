package dev.squire.simulation;

/** A mistake that the simulation must catch. It is made around core, which has no switch for it. */
enum InjectedBug {
  NONE,
  /** A cleanup goes by the pins that it listed before it wrote its notice. */
  LIST_PINS_FIRST,
  /** A reader goes by the manifests that were there before it looked for notices. */
  HEAD_FIRST,
  /** A cleanup takes the notices that it found for dead, and removes them with its own. */
  DROP_DEAD_NOTICE,
  /** A cleanup deletes on the strength of its run's notice, and writes none for the batch. */
  NO_BATCH_NOTICE,
  /** The enumeration of files leaves overlays out. */
  FORGET_OVERLAYS,
  /** A cleanup does not wait between manifests and files. */
  SKIP_SETTLE,
  /** The cache knows a manifest by its name alone. */
  TRUST_NAMES,
  /** A cleanup looks into the undo window when it plans, and not again before it deletes. */
  LOOK_INTO_WINDOW_ONCE,
  /** An undo checks the versions and writes them back, with no pin to keep their window open. */
  UNDO_WITHOUT_PIN,
  /** A routine run looks for a data file, and not for its sidecars. */
  FORGET_SIDECARS,
  /** After one full sweep, every cleanup is a routine run. */
  NEVER_SWEEP_AGAIN,
  /** A cleanup takes every entry of a MemWAL's log for rows of the first writer. */
  FORGET_FENCES,
  /** A scan's version is kept by a tag, which does not cover the generations that it has merged. */
  SCAN_UNDER_TAG;

  boolean needsMemWal() {
    return this == FORGET_FENCES || this == SCAN_UNDER_TAG;
  }
}

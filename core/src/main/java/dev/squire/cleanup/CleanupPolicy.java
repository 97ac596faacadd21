package dev.squire.cleanup;

import dev.squire.Internal;
import dev.squire.cleanup.plan.CleanupSettings;
import dev.squire.lance.Feature;
import dev.squire.lance.ManifestFile;
import dev.squire.retention.KeepPolicy;
import dev.squire.time.Durations;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a cleanup may remove, and how carefully.
 *
 * @param orphanAge how old a file that no manifest ever named must be, not to be a write in flight
 * @param settle how long to wait between removing manifests and removing their files
 * @param allowUnsafe permits times that are too short to protect work in flight
 * @param accepted the unclassified fields and flags that an administrator has vouched for
 * @param undoWindow for how long the versions that this cleanup removes can be brought back; zero
 *     for not at all. Those that wait already keep the time that they were given
 * @param endsUndoWindow whether the versions that wait already go now, however long they have left
 * @param collectsMemWal whether the files of a MemWAL go too, once nothing needs them
 * @param fullSweepInterval how often a cleanup lists all the files of a large table, and so finds
 *     orphans; zero for every time
 */
public record CleanupPolicy(
    KeepPolicy keep,
    Duration orphanAge,
    Duration settle,
    boolean allowUnsafe,
    Set<String> accepted,
    FloorPolicy floors,
    Duration undoWindow,
    boolean endsUndoWindow,
    boolean collectsMemWal,
    Duration fullSweepInterval) {
  public static final CleanupPolicy DEFAULT =
      new CleanupPolicy(
          KeepPolicy.DEFAULT, Duration.ofDays(7), Duration.ofSeconds(30), false, Set.of());

  /**
   * @throws IllegalArgumentException naming the setting and its limit
   */
  public CleanupPolicy {
    check(
        "keep.within (--keep-within)",
        keep.within(),
        Duration.ofMinutes(10),
        allowUnsafe,
        "readers and writers that hold no lease");
    check(
        "orphanAge (--orphan-age)", orphanAge, Duration.ofDays(1), allowUnsafe, "writes in flight");
    check("settle (--settle)", settle, Duration.ofSeconds(5), allowUnsafe, "a restore in flight");
    if (undoWindow.isNegative()) {
      throw new IllegalArgumentException(
          "undoWindow (--undo-window) is negative. Write a time such as 7d, or 0s for none.");
    }
    if (fullSweepInterval.isNegative()) {
      throw new IllegalArgumentException(
          "fullSweepInterval (--full-sweep-interval) is negative. Write a time such as 1d, or 0s for every run.");
    }
    accepted.forEach(Feature::checkName);
    accepted = Set.copyOf(accepted);
  }

  /** A policy under which no version and no orphan ever goes. */
  @Internal
  public static CleanupPolicy keepingEverything(Set<String> accepted) {
    Duration forEver = ChronoUnit.MILLENNIA.getDuration();
    return new CleanupPolicy(KeepPolicy.of(forEver, 1), forEver, DEFAULT.settle(), false, accepted);
  }

  /** A policy with a full sweep each day, or each {@code orphanAge} if that is shorter. */
  public CleanupPolicy(
      KeepPolicy keep,
      Duration orphanAge,
      Duration settle,
      boolean allowUnsafe,
      Set<String> accepted,
      FloorPolicy floors,
      Duration undoWindow,
      boolean endsUndoWindow,
      boolean collectsMemWal) {
    this(
        keep,
        orphanAge,
        settle,
        allowUnsafe,
        accepted,
        floors,
        undoWindow,
        endsUndoWindow,
        collectsMemWal,
        Collections.min(List.of(orphanAge, Duration.ofDays(1))));
  }

  /** A policy without an undo window. */
  public CleanupPolicy(
      KeepPolicy keep,
      Duration orphanAge,
      Duration settle,
      boolean allowUnsafe,
      Set<String> accepted,
      FloorPolicy floors) {
    this(keep, orphanAge, settle, allowUnsafe, accepted, floors, Duration.ZERO, false, false);
  }

  /** A policy without cursors, for a table that is not promoted. */
  public CleanupPolicy(
      KeepPolicy keep,
      Duration orphanAge,
      Duration settle,
      boolean allowUnsafe,
      Set<String> accepted) {
    this(keep, orphanAge, settle, allowUnsafe, accepted, FloorPolicy.NONE);
  }

  /** The same, but the versions that it removes can be brought back for this long. */
  public CleanupPolicy withUndoWindow(Duration window) {
    return with(window, /* ends= */ false, collectsMemWal, fullSweepInterval);
  }

  /**
   * The same, but it leaves nothing in the undo window, unless the pin of an undo holds that open.
   */
  public CleanupPolicy endingUndoWindow() {
    return with(Duration.ZERO, /* ends= */ true, collectsMemWal, fullSweepInterval);
  }

  /** The same, but it collects the table's MemWAL, or leaves it alone. */
  public CleanupPolicy collectingMemWal(boolean collects) {
    return with(undoWindow, endsUndoWindow, collects, fullSweepInterval);
  }

  /** The same, with a full sweep this often. With zero, every cleanup is one. */
  public CleanupPolicy withFullSweepInterval(Duration interval) {
    return with(undoWindow, endsUndoWindow, collectsMemWal, interval);
  }

  private CleanupPolicy with(Duration window, boolean ends, boolean collects, Duration interval) {
    return new CleanupPolicy(
        keep, orphanAge, settle, allowUnsafe, accepted, floors, window, ends, collects, interval);
  }

  CleanupSettings settings(Predicate<ManifestFile> removable) {
    return new CleanupSettings(
        keep,
        orphanAge,
        settle,
        accepted,
        floors.settings(),
        undoWindow,
        endsUndoWindow,
        collectsMemWal,
        fullSweepInterval,
        removable);
  }

  private static void check(
      String name, Duration value, Duration least, boolean allowUnsafe, String endangered) {
    if (value.isNegative() || (!allowUnsafe && value.compareTo(least) < 0)) {
      throw new IllegalArgumentException(
          "%s is %s, and below %s it can break %s. Raise it, or set allowUnsafe (--allow-unsafe)."
              .formatted(name, Durations.format(value), Durations.format(least), endangered));
    }
  }
}

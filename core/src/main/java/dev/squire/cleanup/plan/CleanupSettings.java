package dev.squire.cleanup.plan;

import dev.squire.lance.ManifestFile;
import dev.squire.retention.KeepPolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The values of a {@code CleanupPolicy}, which has checked them, and what follows from them.
 *
 * @param removable the only versions that may go, whatever the rules say of the others
 */
public record CleanupSettings(
    KeepPolicy keep,
    Duration orphanAge,
    Duration settle,
    Set<String> accepted,
    MetadataClaims.Settings metadata,
    Duration undoWindow,
    boolean endsUndoWindow,
    boolean collectsMemWal,
    Duration fullSweepInterval,
    Predicate<ManifestFile> removable) {

  public boolean hasUndoWindow() {
    return !undoWindow.isZero();
  }

  /** Whether a run waits for {@code settle} itself. If not, a later run deletes the files. */
  public boolean waitsToSettle() {
    return settle.compareTo(Duration.ofMinutes(1)) <= 0;
  }

  /** How long an old file must have been known as an orphan. */
  Duration orphanWait() {
    return Collections.min(List.of(orphanAge, Duration.ofDays(1)));
  }
}

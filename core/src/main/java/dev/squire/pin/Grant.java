package dev.squire.pin;

import dev.squire.lance.ManifestFile;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The answer to {@link Pins#confirm}. */
public sealed interface Grant {
  /**
   * The version is protected from now on.
   *
   * @param commitTime tells this version from one of the same number in a table made again
   */
  record Granted(ManifestFile manifest, @Nullable Instant commitTime) implements Grant {}

  /** A cleanup has announced the version and may yet spare it. Keep the pin, and ask again. */
  record Pending(String message) implements Grant {}

  /** The version, or the whole table, has been removed. Release the pin. */
  record Gone(String message) implements Grant {}

  /** The pin is no longer there as it was written. Release it, and place a new one. */
  record Unpinned() implements Grant {}
}

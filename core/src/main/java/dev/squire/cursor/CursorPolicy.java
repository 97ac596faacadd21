package dev.squire.cursor;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Which keys of the table's metadata are cursors, and how long they are waited for.
 *
 * @param maxLag null to wait for ever
 */
public record CursorPolicy(String prefix, @Nullable Duration maxLag) {
  /**
   * @throws IllegalArgumentException naming the setting and its cure
   */
  public CursorPolicy {
    if (prefix.isBlank()) {
      throw new IllegalArgumentException(
          "cursors.prefix (--cursor-prefix) is empty, which would make every key a cursor. Write one such as cursor/.");
    }
    if (maxLag != null && (maxLag.isZero() || maxLag.isNegative())) {
      throw new IllegalArgumentException(
          "cursors.maxLag (--cursor-max-lag) is zero, which would let go of every cursor. Write one such as 30d, or leave it out to wait for ever.");
    }
  }
}

package dev.squire.time;

import java.time.DateTimeException;
import java.time.ZoneId;

/** Time zones, as people write them. */
public final class Zones {
  private Zones() {}

  /**
   * @throws IllegalArgumentException with a message that shows how to write one
   */
  public static ZoneId parse(String text) {
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(text.strip()::equalsIgnoreCase)
              .findAny()
              .orElse(text.strip()));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "'%s' is not a time zone. Write a name such as UTC or Europe/Berlin.".formatted(text), e);
    }
  }
}

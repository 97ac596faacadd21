package dev.squire.commit;

import dev.squire.pin.PinRequest;
import java.time.Duration;

/**
 * Who does a piece of work, as the pins that guard it show.
 *
 * @param tagPins whether those pins get the Lance tag that other cleaners honour
 */
public record Author(String name, boolean tagPins) {
  private static final Duration PIN_TTL = Duration.ofMinutes(5);

  /** A pin that lasts while the work does. */
  public PinRequest pin(String work, boolean andLater) {
    return new PinRequest(work, name, andLater, PIN_TTL, tagPins);
  }
}

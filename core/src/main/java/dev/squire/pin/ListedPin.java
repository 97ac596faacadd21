package dev.squire.pin;

import dev.squire.store.StoredObject;
import java.time.Duration;
import java.time.Instant;

/** A pin, with the time of its last renewal. */
public record ListedPin(Pin pin, StoredObject object) {
  /** S3 rounds modification times down to the second. */
  private static final Duration ROUNDING = Duration.ofSeconds(1);

  /**
   * Whether cleanup must honour it.
   *
   * @param now the store's clock, read before the pins were listed
   */
  public boolean isLive(Instant now) {
    return pin.ttl() == null || !object.hasAged(pin.ttl().plus(ROUNDING), now);
  }
}

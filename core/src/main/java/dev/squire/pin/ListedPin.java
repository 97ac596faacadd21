package dev.squire.pin;

import dev.squire.store.StoredObject;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A pin, with the time of its last renewal. */
public record ListedPin(Pin pin, StoredObject object) {
  /** S3 rounds modification times down to the second. */
  private static final Duration ROUNDING = Duration.ofSeconds(1);

  /**
   * Whether cleanup must honour it.
   *
   * @param tableId null if the table has none, in which case no pin is taken to be void
   * @param now the store's clock, read before the pins were listed
   */
  public boolean isLive(@Nullable String tableId, Instant now) {
    return (tableId == null || tableId.equals(pin.tableId()))
        && (pin.ttl() == null || !object.hasAged(pin.ttl().plus(ROUNDING), now));
  }
}

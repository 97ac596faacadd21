package dev.squire.pin;

import dev.squire.lance.VersionId;
import dev.squire.retention.Claim;
import dev.squire.retention.Reason;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says "keep this version". Its {@link #key} carries all of it, so one listing tells all pins.
 *
 * @param id never used again, so that a delayed delete cannot hit a newer pin
 * @see PinRequest
 */
public record Pin(
    String id,
    String tableId,
    VersionId version,
    boolean andLater,
    String owner,
    String holder,
    @Nullable Duration ttl) {

  public String key() {
    return PinKeys.format(this);
  }

  /** Empty if this is not the key of a pin in a known format. */
  public static Optional<Pin> fromKey(String key) {
    return PinKeys.parse(key);
  }

  public Claim claim() {
    return new Claim(version, andLater, new Reason(Reason.Rule.PIN, holder));
  }
}

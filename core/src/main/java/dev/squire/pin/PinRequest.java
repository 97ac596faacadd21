package dev.squire.pin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What kind of pin to place, and for whom.
 *
 * @param owner who may tidy the pin away: one installation's table resource, or a command
 * @param holder whom it is for
 * @param andLater whether every later version of the branch stays too, as a writer needs
 * @param ttl how long it lasts without renewal, in whole seconds; null for as long as it exists
 * @param tag whether to add a Lance tag, which other people's cleanup honours
 */
public record PinRequest(
    String owner, String holder, boolean andLater, @Nullable Duration ttl, boolean tag) {
  public PinRequest {
    if (ttl != null && (ttl.toSeconds() < 1 || ttl.toNanosPart() != 0)) {
      throw new IllegalArgumentException(
          "The TTL must be a whole number of seconds, and at least 1s. Write one such as 5m.");
    }
  }
}

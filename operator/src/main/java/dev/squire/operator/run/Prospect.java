package dev.squire.operator.run;

import dev.squire.api.Reason;
import java.time.Duration;
import java.util.Optional;

/** What a run would find if it started now, as far as metadata tells. */
public sealed interface Prospect {
  /**
   * For how long time alone cannot change the answer. Empty for as long as the table is the same.
   */
  default Optional<Duration> shelfLife() {
    return Optional.empty();
  }

  /** A run that needs no worker to know its end. */
  sealed interface Foregone extends Prospect {
    Reason reason();

    String message();
  }

  /**
   * There is work, or there may be.
   *
   * @param digest the same for the same work
   */
  record Work(String digest, Optional<Duration> shelfLife) implements Prospect {}

  /** There is certainly nothing to do. */
  record Idle(String message, Optional<Duration> shelfLife) implements Foregone {
    @Override
    public Reason reason() {
      return Reason.COMPLETED;
    }
  }

  /** A worker would certainly give up. */
  record Barred(Reason reason, String message) implements Foregone {}
}

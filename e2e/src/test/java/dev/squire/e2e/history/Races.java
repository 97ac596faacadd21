package dev.squire.e2e.history;

import dev.squire.e2e.support.FaultProxy;
import java.util.concurrent.atomic.AtomicBoolean;

/** Lets something happen at an exact point of Squire's work on MinIO. */
final class Races {
  private Races() {}

  /** Runs the action just before the first PUT of a key that contains this text. */
  static FaultProxy beforeWriting(String key, Runnable action) {
    AtomicBoolean done = new AtomicBoolean();
    return new FaultProxy(
        request -> {
          if (request.method().equals("PUT")
              && request.target().contains(key)
              && !done.getAndSet(true)) {
            action.run();
          }
          return null;
        });
  }
}

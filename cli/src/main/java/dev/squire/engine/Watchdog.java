package dev.squire.engine;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Looks after a condition while a call runs that cannot look for itself. */
final class Watchdog {
  private static final long POLL_MILLIS = 200;

  private Watchdog() {}

  /** Runs {@code abort}, on another thread, if {@code safe} turns false before the call ends. */
  static void during(Runnable call, BooleanSupplier safe, Runnable abort) {
    CountDownLatch ended = new CountDownLatch(1);
    Thread watcher = new Thread(() -> watch(ended, safe, abort), "squire-watchdog");
    watcher.setDaemon(true);
    watcher.start();
    try {
      call.run();
    } finally {
      ended.countDown();
    }
  }

  private static void watch(CountDownLatch ended, BooleanSupplier safe, Runnable abort) {
    try {
      while (!ended.await(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        // Asked again, since the end of the call is soon followed by the release of the pin.
        if (!safe.getAsBoolean() && ended.getCount() > 0) {
          abort.run();
          return;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

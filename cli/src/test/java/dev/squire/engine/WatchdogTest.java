package dev.squire.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WatchdogTest {
  @Test
  void abortsACallThatOutlivesItsCondition() {
    AtomicBoolean safe = new AtomicBoolean(true);
    CompletableFuture<String> aborted = new CompletableFuture<>();

    Watchdog.during(
        () -> {
          assertThat(aborted).isNotDone();
          safe.set(false);
          aborted.orTimeout(20, TimeUnit.SECONDS).join();
        },
        safe::get,
        () -> aborted.complete("aborted"));

    assertThat(aborted).isCompletedWithValue("aborted");
  }
}

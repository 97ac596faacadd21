package dev.squire.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** How soon reconcilers come back. */
public final class Pace {
  /** For something that settles by itself in a moment. */
  public static final Duration SOON = Duration.ofMillis(500);

  /** For something that a person must mend, and that sends no event when they do. */
  public static final Duration UNTIL_MENDED = Duration.ofSeconds(3);

  /** The first and the longest delay after a failed pass. Retries never run out. */
  public static final long FIRST_RETRY_MILLIS = 200;

  public static final long LAST_RETRY_MILLIS = 10_000;
  public static final int FOR_EVER = -1;

  private static final Duration SHORTEST = Duration.ofMillis(10);

  private Pace() {}

  /** Comes back after the shortest of the delays. */
  public static <P extends HasMetadata> UpdateControl<P> again(Duration... delays) {
    Duration delay = Collections.min(List.of(delays));
    return UpdateControl.<P>noUpdate().rescheduleAfter(Collections.max(List.of(delay, SHORTEST)));
  }
}

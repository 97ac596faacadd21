package dev.squire.operator.table.observe;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long a table is left alone between two looks: a twentieth of the time for which its versions
 * have stayed the same, within limits.
 *
 * @param interval the shortest wait
 * @param idleInterval the longest, unless it is below the shortest
 */
public record ObservePace(Duration interval, Duration idleInterval) {
  /**
   * Other clusters report a LanceTable's pins as unowned after half an hour without its heartbeat.
   * That falls due after ten minutes, and a table with many versions lists its pins only at every
   * other look.
   */
  private static final Duration LONGEST_WITH_PINS = Duration.ofMinutes(5);

  private static final int IDLE_TIME_PER_WAIT = 20;

  Duration withoutPins(Duration idleFor) {
    Duration wait = Collections.min(List.of(idleFor.dividedBy(IDLE_TIME_PER_WAIT), idleInterval));
    return atLeastAnInterval(wait);
  }

  Duration withPins(Duration idleFor) {
    return atLeastAnInterval(Collections.min(List.of(withoutPins(idleFor), LONGEST_WITH_PINS)));
  }

  /**
   * A part of a wait that depends on the table, so that tables which were read together, as after a
   * restart, do not fall due together ever after.
   */
  Duration spread(Duration wait, String location) {
    int parts = 1000;
    return atLeastAnInterval(
        wait.multipliedBy(1 + Math.floorMod(location.hashCode(), parts)).dividedBy(parts));
  }

  private Duration atLeastAnInterval(Duration wait) {
    return Collections.max(List.of(wait, interval));
  }
}

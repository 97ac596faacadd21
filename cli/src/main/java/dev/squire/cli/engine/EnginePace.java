package dev.squire.cli.engine;

import java.util.HashMap;
import java.util.Map;

/** The storage options that make Lance's own throttle keep to a rate. */
final class EnginePace {
  private EnginePace() {}

  /**
   * Lance applies the rate to reads, writes and listings each, and mostly does one kind at a time.
   * Each rate is in requests per second, and infinite for no limit.
   *
   * @param first lower than {@code most} if the store has throttled requests of late
   */
  static Map<String, String> options(double first, double most) {
    if (Double.isInfinite(first)) {
      return Map.of();
    }
    Map<String, String> options = new HashMap<>();
    options.put("lance_aimd_initial_rate", coarse(first));
    options.put("lance_aimd_min_rate", "1");
    options.put("lance_aimd_burst_capacity", "1");
    // A call can last hours, and must recover as Squire does. Lance's own step is 300 a second.
    options.put("lance_aimd_additive_increment", "1");
    // To Lance, 0 is no limit.
    options.put("lance_aimd_max_rate", Double.isInfinite(most) ? "0" : coarse(most));
    return options;
  }

  /** In coarse steps, since new options make the engine open its table again. */
  private static String coarse(double perSecond) {
    long whole = Math.max(1, (long) perSecond);
    return String.valueOf(whole - whole % Math.max(1, Long.highestOneBit(whole) / 4));
  }
}

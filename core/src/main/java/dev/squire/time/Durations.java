package dev.squire.time;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations written as {@code 90s}, {@code 1h30m} or {@code 7d}. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\s*(\\d+(?:\\.\\d+)?)(ms|s|m|h|d|w)");
  private static final Duration LONGEST = Duration.ofDays(100 * 366);
  private static final List<String> PRINTED_UNITS = List.of("d", "h", "m", "s", "ms");

  private Durations() {}

  /**
   * @throws IllegalArgumentException with a message that shows how to write one
   */
  public static Duration parse(String text) {
    String trimmed = text.strip();
    if (trimmed.equals("0")) {
      return Duration.ZERO;
    }
    Matcher part = PART.matcher(trimmed);
    BigDecimal millis = BigDecimal.ZERO;
    int at = 0;
    do {
      if (!part.region(at, trimmed.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "'%s' is not a duration. Write numbers with the units s, m (minutes), h, d or w, such as 90s, 1h30m or 7d."
                .formatted(text));
      }
      millis =
          millis.add(
              new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(millisIn(part.group(2)))));
      at = part.end();
    } while (at < trimmed.length());
    if (millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
      throw new IllegalArgumentException(
          "'%s' is over 100 years. Write a shorter duration.".formatted(text));
    }
    return Duration.ofMillis(millis.longValue());
  }

  public static String format(Duration duration) {
    StringBuilder text = new StringBuilder();
    long left = duration.toMillis();
    for (String unit : PRINTED_UNITS) {
      if (left >= millisIn(unit)) {
        text.append(left / millisIn(unit)).append(unit);
        left %= millisIn(unit);
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  private static long millisIn(String unit) {
    return switch (unit) {
      case "ms" -> 1;
      case "s" -> 1000;
      case "m" -> 60_000;
      case "h" -> 3_600_000;
      case "d" -> 86_400_000;
      case "w" -> 604_800_000;
      default -> throw new IllegalArgumentException(unit);
    };
  }
}

package dev.squire.cli.output;

import static java.util.stream.Collectors.joining;

import dev.squire.Sizes;
import dev.squire.store.Remedy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts, lists and times for people. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private Text() {}

  /** Names and messages come from tables, and must not be able to steer the terminal. */
  public static String printable(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }

  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  public static String list(Collection<?> items) {
    return items.stream().map(String::valueOf).collect(joining(", "));
  }

  /** Such as "1.0 MiB freed", and then what the store keeps, if it keeps any. */
  public static String freed(long bytesRemoved, long bytesNotFreed) {
    return Sizes.format(bytesRemoved - bytesNotFreed)
        + " freed"
        + (bytesNotFreed == 0
            ? ""
            : " (%s more is deleted, but kept by versioning or soft delete)"
                .formatted(Sizes.format(bytesNotFreed)));
  }

  /** The instruction, and below it the lines to paste. */
  public static String remedy(Remedy remedy) {
    return printable(remedy.instruction())
        + remedy.text().lines().map(Text::printable).collect(joining("\n", "\n\n", "\n"));
  }

  public static @Nullable Instant seconds(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS);
  }
}

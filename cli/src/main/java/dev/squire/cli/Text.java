package dev.squire.cli;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Columns, sizes and counts for people. */
final class Text {

  private final List<List<String>> rows = new ArrayList<>();

  private Text() {}

  static Text table(String... headings) {
    return new Text().row((Object[]) headings);
  }

  Text row(@Nullable Object... cells) {
    // Names come from the table, and must not be able to steer the terminal.
    rows.add(
        Stream.of(cells)
            .map(cell -> Objects.toString(cell, "-").replaceAll("\\p{Cc}", "?"))
            .toList());
    return this;
  }

  /** Empty if there is no row under the headings. */
  @Override
  public String toString() {
    if (rows.size() == 1) {
      return "";
    }
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      String line =
          IntStream.range(0, widths.length)
              .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
              .collect(joining("   "));
      text.append(line.stripTrailing()).append('\n');
    }
    return text.toString();
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  static String list(Collection<?> items) {
    return items.stream().map(String::valueOf).collect(joining(", "));
  }

  static @Nullable Instant seconds(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS);
  }
}

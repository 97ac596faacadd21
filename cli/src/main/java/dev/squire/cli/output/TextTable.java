package dev.squire.cli.output;

import static java.util.stream.Collectors.joining;

import dev.squire.Sizes;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.report.FileTotals;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Columns for people. */
public final class TextTable {
  private final List<String> headings;
  private final List<List<String>> rows;

  private TextTable(List<String> headings, List<List<String>> rows) {
    this.headings = headings;
    this.rows = rows;
  }

  public static TextTable of(String... headings) {
    return new TextTable(cells((Object[]) headings), new ArrayList<>());
  }

  /** With a row for each item, which it makes when it prints and does not keep. */
  public <T> TextTable withRows(List<T> items, Function<T, List<Object>> row) {
    return new TextTable(
        headings, LazyLists.mapped(items, item -> cells(row.apply(item).toArray())));
  }

  /** A row for each group of files. */
  public static TextTable ofTotals(String heading, Map<String, FileTotals> groups) {
    TextTable table = of(heading, "FILES", "SIZE");
    groups.forEach((name, totals) -> table.row(name, totals.files(), Sizes.format(totals.bytes())));
    return table;
  }

  public TextTable row(@Nullable Object... cells) {
    rows.add(cells(cells));
    return this;
  }

  private static List<String> cells(@Nullable Object... values) {
    return Stream.of(values).map(cell -> Text.printable(Objects.toString(cell, "-"))).toList();
  }

  /** Prints nothing if there is no row under the headings. */
  public void print(PrintWriter out) {
    if (rows.isEmpty()) {
      return;
    }
    List<List<String>> all = LazyLists.joined(List.of(headings), rows);
    int[] widths = new int[headings.size()];
    all.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    for (List<String> row : all) {
      String line =
          IntStream.range(0, widths.length)
              .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
              .collect(joining("   "));
      out.print(line.stripTrailing() + "\n"); // println would flush each row.
    }
  }

  @Override
  public String toString() {
    StringWriter text = new StringWriter();
    print(new PrintWriter(text));
    return text.toString();
  }
}

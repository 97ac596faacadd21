package dev.squire.e2e.manual;

import dev.squire.e2e.support.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of this project. */
public record Page(Path file) {
  public static Page at(String path) {
    return new Page(Tools.ROOT.resolve(path));
  }

  public static List<Page> all() {
    return Stream.of("README.md", "CONTRIBUTING.md", "docs", "examples")
        .flatMap(path -> filesUnder(path, ".md").stream())
        .map(Page::new)
        .toList();
  }

  static List<Path> filesUnder(String path, String suffix) {
    try (Stream<Path> files = Files.walk(Tools.ROOT.resolve(path))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The contents of the code blocks in this language. */
  public List<String> blocks(String language) {
    return find("(?sm)^ *```" + language + "\n(.*?)^ *```", text());
  }

  /** The targets of its links, as they are written. */
  public List<String> links() {
    return find("]\\(([^)\\s]+)\\)", prose());
  }

  /** What GitHub makes of its headings. */
  List<String> anchors() {
    return find("(?m)^#+ (.*)", prose()).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** The cells of each row of the tables under a second-level heading, without their heads. */
  List<List<String>> rows(String heading) {
    String section = find("(?sm)^## " + heading + "\n(.*?)(?=^## |\\z)", prose()).get(0);
    return find("(?m)^\\|(?!-)(.*)\\|$(?!\n\\|-)", section).stream()
        .map(row -> Stream.of(row.split("\\|", -1)).map(String::strip).toList())
        .toList();
  }

  /** The first group of each match. */
  static List<String> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private String prose() {
    return text().replaceAll("(?sm)^```.*?^```", "");
  }

  private String text() {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return Tools.ROOT.relativize(file).toString();
  }
}

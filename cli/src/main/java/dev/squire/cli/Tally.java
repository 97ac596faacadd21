package dev.squire.cli;

import static java.util.stream.Collectors.toMap;

import com.google.gson.JsonObject;
import dev.squire.Sizes;
import dev.squire.lance.TableFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A number of files and their size. */
record Tally(long files, long bytes) {
  static Tally of(List<TableFile> files) {
    return new Tally(files.size(), files.stream().mapToLong(file -> file.object().size()).sum());
  }

  static Map<String, Tally> by(List<TableFile> files, Function<TableFile, String> group) {
    return files.stream()
        .collect(
            toMap(group, file -> new Tally(1, file.object().size()), Tally::plus, TreeMap::new));
  }

  private Tally plus(Tally other) {
    return new Tally(files + other.files, bytes + other.bytes);
  }

  static JsonObject toJson(Map<String, Tally> groups) {
    JsonObject json = new JsonObject();
    groups.forEach(
        (name, tally) -> json.add(name, Json.object("files", tally.files, "bytes", tally.bytes)));
    return json;
  }

  static String toText(String heading, Map<String, Tally> groups) {
    Text text = Text.table(heading, "FILES", "SIZE");
    groups.forEach((name, tally) -> text.row(name, tally.files, Sizes.format(tally.bytes)));
    return text.toString();
  }
}

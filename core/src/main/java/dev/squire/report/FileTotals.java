package dev.squire.report;

import static java.util.stream.Collectors.toMap;

import dev.squire.lance.TableFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A number of files and their size. */
public record FileTotals(long files, long bytes) {
  public static FileTotals of(List<TableFile> files) {
    return new FileTotals(
        files.size(), files.stream().mapToLong(file -> file.object().size()).sum());
  }

  public static Map<String, FileTotals> by(
      List<TableFile> files, Function<TableFile, String> group) {
    return files.stream()
        .collect(
            toMap(
                group,
                file -> new FileTotals(1, file.object().size()),
                FileTotals::plus,
                TreeMap::new));
  }

  public FileTotals plus(FileTotals other) {
    return new FileTotals(files + other.files, bytes + other.bytes);
  }
}

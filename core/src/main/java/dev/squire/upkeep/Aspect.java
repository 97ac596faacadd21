package dev.squire.upkeep;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.squire.lance.Manifest;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What a maintenance commit leaves as it is, unless changing it is its purpose. */
public enum Aspect {
  ROWS("the row count"),
  SCHEMA("the schema"),
  CONFIG("the config"),
  METADATA("the metadata"),
  INDEXES("the indexes"),
  FORMAT("the format");

  private final String words;

  Aspect(String words) {
    this.words = words;
  }

  /** What differs from one version to the next. An index may cover more rows, but not fewer. */
  public static Set<Aspect> changed(Manifest before, Manifest after) {
    Set<Aspect> changed = EnumSet.allOf(Aspect.class);
    changed.removeIf(aspect -> aspect.isKept(before, after));
    return changed;
  }

  private boolean isKept(Manifest before, Manifest after) {
    return switch (this) {
      case ROWS -> before.rowCount() == after.rowCount();
      case SCHEMA -> before.schema().equals(after.schema());
      case CONFIG -> before.config().equals(after.config());
      case METADATA -> before.tableMetadata().equals(after.tableMetadata());
      case INDEXES -> indexNames(before).equals(indexNames(after)) && isCoverageKept(before, after);
      // A writer may have brought in something new since the last look at the head.
      case FORMAT -> EngineLimits.novelty(before).equals(EngineLimits.novelty(after));
    };
  }

  public static Set<String> indexNames(Manifest version) {
    return version.indexes().stream().map(Manifest.Index::name).collect(toCollection(TreeSet::new));
  }

  private static boolean isCoverageKept(Manifest before, Manifest after) {
    Map<String, Long> unindexed =
        Coverage.of(before).stream().collect(toMap(Coverage::name, Coverage::unindexedRows));
    return Coverage.of(after).stream()
        .allMatch(index -> index.unindexedRows() <= unindexed.getOrDefault(index.name(), 0L));
  }

  @Override
  public String toString() {
    return words;
  }
}

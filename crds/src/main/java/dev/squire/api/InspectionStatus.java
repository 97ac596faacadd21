package dev.squire.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import java.util.Map;

/** How a table's head is laid out, and how it is written. It changes only when the table does. */
public record InspectionStatus(
    @JsonPropertyDescription("How many fragments hold at most half of what compaction aims for.")
        long smallFragments,
    @JsonPropertyDescription("How many rows are deleted, and still stored.") long deletedRows,
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription("The fragments by their number of rows, smallest first.")
        List<SizeClass> fragmentsBySize,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonPropertyDescription("What each index covers.")
        List<Index> indexes,
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription("By operation, in the hour that ends with the latest commit.")
        Map<String, Long> commitsPerHour,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        @JsonPropertyDescription(
            "Whether commitsPerHour is scaled up from a sample. Its sum is then right, and the share of each operation a guess.")
        boolean commitsEstimated,
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription("What would make the table faster, for people to read.")
        List<String> advice) {

  public InspectionStatus {
    fragmentsBySize = requireNonNullElse(fragmentsBySize, List.of());
    indexes = requireNonNullElse(indexes, List.of());
    commitsPerHour = requireNonNullElse(commitsPerHour, Map.of());
    advice = requireNonNullElse(advice, List.of());
  }

  /** The fragments of one order of magnitude. */
  public record SizeClass(
      @JsonPropertyDescription(
              "A power of ten. These fragments have fewer rows, but at least a tenth as many.")
          long rowsBelow,
      @JsonPropertyDescription("How many there are.") long fragments) {}

  /** What an index covers. */
  public record Index(
      @Required @JsonPropertyDescription("The index's name.") String name,
      @JsonPropertyDescription("How many parts a query must search.") int segments,
      @JsonPropertyDescription("The rows that it covers.") long indexedRows,
      @JsonPropertyDescription("The rows that a query must scan.") long unindexedRows) {}
}

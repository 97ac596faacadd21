package dev.squire.cli.engine;

import dev.squire.maintenance.check.IndexQueryResult;
import dev.squire.maintenance.compaction.RowRange;
import java.util.List;

/** The part of an {@link Engine} that reads rows, for Squire to compare. */
public interface RowSampler {
  /** Some rows of one version. */
  record Rows(ManifestLocation version, List<RowRange> ranges) {}

  /** For each range of either side, a digest of the values of each of its rows. */
  record Digests(List<List<String>> before, List<List<String>> after) {}

  /** Reads the two at once. */
  Digests digest(Rows before, Rows after);

  /**
   * Makes queries from the values of some rows, and answers each with the index and without.
   *
   * @param thorough whether to ask many, and to search every partition
   * @return nothing for a kind of index that it cannot query
   */
  List<IndexQueryResult> probe(
      ManifestLocation version, String index, List<RowRange> sample, boolean thorough);

  /** The columns in which a row of these fragments, deleted or not, refers to an external blob. */
  List<String> columnsWithExternalBlobs(ManifestLocation version, List<Long> fragments);
}

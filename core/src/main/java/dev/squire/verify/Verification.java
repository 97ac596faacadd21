package dev.squire.verify;

import dev.squire.lance.VersionId;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * What a check of every version found.
 *
 * @param lastWhole for each branch that has one, its newest version that lacks nothing
 * @param uncheckedBases other directories that the table reads from, and that were not looked into
 */
public record Verification(
    int versionsChecked,
    int filesChecked,
    List<Problem> problems,
    SortedMap<String, Long> lastWhole,
    SortedSet<String> uncheckedBases) {

  /**
   * @param file a key, or a full location if the file lies in another base
   * @param breaksReads false for a transaction, which only some writers and change feeds need
   * @param versions those that need the file
   */
  public record Problem(String file, String what, boolean breaksReads, List<VersionId> versions) {}

  public boolean isWhole() {
    return problems.stream().noneMatch(Problem::breaksReads);
  }
}

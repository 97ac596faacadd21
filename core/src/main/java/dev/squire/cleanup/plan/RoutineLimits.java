package dev.squire.cleanup.plan;

/**
 * Where a full sweep is cheaper than a routine run. No safety depends on these.
 *
 * @param smallTable a table with no more files than this is always listed
 * @param fewestLookups how many requests for single files any routine run may send
 * @param mostRemembered about how many files a {@link FullSweepRecord} holds at most
 */
public record RoutineLimits(int smallTable, int fewestLookups, int mostRemembered) {
  public static final RoutineLimits DEFAULT = new RoutineLimits(1000, 100, 250_000);

  private static final int MOST_LOOKUPS = 10_000;
  private static final int FILES_PER_LOOKUP = 10;

  /** With more requests for single files than this, a run lists a table of that many instead. */
  int lookupsFor(int files) {
    return Math.max(fewestLookups, Math.min(MOST_LOOKUPS, files / FILES_PER_LOOKUP));
  }

  /** No run looks up more, so no more names need be kept for it. */
  static boolean mayLookUp(int files) {
    return files <= MOST_LOOKUPS;
  }
}

package dev.squire.compaction;

import dev.squire.RefusedException;
import dev.squire.lance.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Which fragments to merge. It is made from the manifest alone, so that a dry run, or a run with
 * nothing to do, never loads the native engine.
 *
 * @param groups each becomes one fragment, unless it is a single one with more rows than the target
 */
public record CompactionPlan(long targetRows, List<List<Manifest.Fragment>> groups) {
  /** A fragment is worth rewriting by itself once more than one in this many rows are deleted. */
  private static final int DELETED_ONE_IN = 10;

  static CompactionPlan of(Manifest head, long targetRows) {
    return of(
        head.fragments(),
        head.indexes().stream().map(CompactionPlan::coverage).toList(),
        targetRows);
  }

  /**
   * Packs neighbours, which keeps the rows in order. Each group lowers the number of fragments or
   * of deleted rows, so repeated runs come to rest.
   */
  static CompactionPlan of(
      List<Manifest.Fragment> fragments, List<RoaringBitmap> indexes, long targetRows) {
    List<List<Manifest.Fragment>> groups = new ArrayList<>();
    List<Manifest.Fragment> group = new ArrayList<>();
    long rows = 0;
    for (Manifest.Fragment fragment : fragments) {
      boolean joins =
          !group.isEmpty()
              && isCandidate(group.get(0), targetRows)
              && isCandidate(fragment, targetRows)
              && rows + fragment.liveRows() <= targetRows
              && isIndexedAlike(group.get(0), fragment, indexes);
      if (!joins) {
        group = new ArrayList<>();
        groups.add(group);
        rows = 0;
      }
      group.add(fragment);
      rows += fragment.liveRows();
    }
    groups.removeIf(found -> found.size() == 1 && !isSparse(found.get(0)));
    return new CompactionPlan(targetRows, List.copyOf(groups));
  }

  public long fragmentsRemoved() {
    return groups.stream().mapToLong(List::size).sum();
  }

  public long fragmentsAdded() {
    return groups.stream()
        .mapToLong(group -> (liveRows(group) + targetRows - 1) / targetRows)
        .sum();
  }

  public long rowsRewritten() {
    return groups.stream().mapToLong(CompactionPlan::liveRows).sum();
  }

  static long liveRows(List<Manifest.Fragment> group) {
    return group.stream().mapToLong(Manifest.Fragment::liveRows).sum();
  }

  private static boolean isCandidate(Manifest.Fragment fragment, long targetRows) {
    return fragment.rows() > 0 && (fragment.rows() < targetRows || isSparse(fragment));
  }

  private static boolean isSparse(Manifest.Fragment fragment) {
    return fragment.rows() > 0 && fragment.deletedRows() * DELETED_ONE_IN > fragment.rows();
  }

  /** An index covers a fragment wholly or not at all. */
  private static boolean isIndexedAlike(
      Manifest.Fragment a, Manifest.Fragment b, List<RoaringBitmap> indexes) {
    return indexes.stream()
        .allMatch(index -> index.contains((int) a.id()) == index.contains((int) b.id()));
  }

  private static RoaringBitmap coverage(Manifest.Index index) {
    RoaringBitmap bitmap = new RoaringBitmap();
    try {
      bitmap.deserialize(index.fragments());
    } catch (IOException | RuntimeException e) {
      throw new RefusedException(
          "EngineUnproven",
          "Index '%s' does not say which fragments it covers. Build it again."
              .formatted(index.name()),
          e);
    }
    return bitmap;
  }
}

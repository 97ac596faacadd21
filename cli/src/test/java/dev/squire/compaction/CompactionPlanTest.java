package dev.squire.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.lance.Manifest.Fragment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class CompactionPlanTest {
  @Test
  void packsNeighboursUpToTheTargetAndLeavesFullFragments() {
    assertThat(
            groups(
                List.of(),
                rows(0, 40),
                rows(1, 60),
                rows(2, 10),
                rows(3, 100),
                rows(4, 1),
                rows(5, 1)))
        .containsExactly(List.of(0L, 1L), List.of(4L, 5L));
  }

  @Test
  void rewritesALoneFragmentOnlyForManyDeletedRows() {
    assertThat(groups(List.of(), new Fragment(0, 100, 10))).isEmpty();
    assertThat(groups(List.of(), new Fragment(0, 100, 11))).containsExactly(List.of(0L));
  }

  @Test
  void keepsIndexedAndUnindexedRowsApart() {
    assertThat(
            groups(
                List.of(RoaringBitmap.bitmapOf(0, 1)),
                rows(0, 1),
                rows(1, 1),
                rows(2, 1),
                rows(3, 1)))
        .containsExactly(List.of(0L, 1L), List.of(2L, 3L));
  }

  @Test
  void leavesFragmentsOfUnknownSize() {
    assertThat(groups(List.of(), rows(0, 0), rows(1, 0), rows(2, 1))).isEmpty();
  }

  private static Fragment rows(long id, long rows) {
    return new Fragment(id, rows, 0);
  }

  private static List<List<Long>> groups(List<RoaringBitmap> indexes, Fragment... fragments) {
    return CompactionPlan.of(List.of(fragments), indexes, 100).groups().stream()
        .map(group -> group.stream().map(Fragment::id).toList())
        .toList();
  }
}

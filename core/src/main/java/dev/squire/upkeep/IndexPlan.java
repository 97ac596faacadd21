package dev.squire.upkeep;

import dev.squire.lance.Manifest;
import java.util.ArrayList;
import java.util.List;

/** Which indexes to bring up to date. */
public record IndexPlan(List<Step> steps) {
  public static final int DEFAULT_MAX_SEGMENTS = 4;

  /**
   * @param merge whether all its segments become one, with the new rows. Otherwise those make a
   *     segment of their own
   */
  public record Step(Coverage index, boolean merge) {}

  public static IndexPlan of(Manifest head, int maxSegments) {
    List<Step> steps = new ArrayList<>();
    for (Coverage index : Coverage.of(head)) {
      boolean lags = index.unindexedRows() > 0;
      // The engine keeps a scalar index in one piece.
      boolean merge = index.segments() + (lags ? 1 : 0) > (index.isVector() ? maxSegments : 1);
      if (lags || index.segments() > maxSegments) {
        steps.add(new Step(index, merge));
      }
    }
    return new IndexPlan(List.copyOf(steps));
  }

  public boolean isEmpty() {
    return steps.isEmpty();
  }
}

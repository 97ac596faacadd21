package dev.squire.indexing;

import dev.squire.engine.Change;
import dev.squire.lance.Manifest;
import dev.squire.upkeep.Aspect;
import dev.squire.upkeep.Coverage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.lance.Dataset;
import org.lance.index.OptimizeOptions;

/** The commit that brings the rows of {@code base} into some indexes. */
record Optimize(Manifest base, List<String> names, boolean merge) implements Change {
  @Override
  public void commit(Dataset dataset) {
    dataset.optimizeIndices(
        OptimizeOptions.builder()
            .indexNames(names)
            .numIndicesToMerge(merge ? base.indexes().size() : 0)
            .build());
  }

  @Override
  public boolean made(Step step) {
    return step.transaction().operation().equals("CreateIndex")
        && step.transaction().readVersion() == base.file().number()
        && added(step).stream().anyMatch(segment -> names.contains(segment.name()));
  }

  @Override
  public Set<Aspect> harm(Step step) {
    Set<Aspect> harm = Change.super.harm(step);
    if (!revived(step).isEmpty()
        && names.containsAll(revived(step))
        && Aspect.indexNames(step.after()).containsAll(Aspect.indexNames(step.before()))) {
      harm.remove(Aspect.INDEXES); // They are dropped again.
    }
    if (added(step).stream().anyMatch(segment -> Coverage.isStale(segment, base, step.after()))) {
      harm.add(Aspect.INDEXES);
    }
    return harm;
  }

  /** Indexes that a writer dropped while we built them. The engine sees no conflict in that. */
  static Set<String> revived(Step step) {
    Set<String> revived = Aspect.indexNames(step.after());
    revived.removeAll(Aspect.indexNames(step.before()));
    return revived;
  }

  private static List<Manifest.Index> added(Step step) {
    List<Manifest.Index> added = new ArrayList<>(step.after().indexes());
    added.removeAll(step.before().indexes());
    return added;
  }
}

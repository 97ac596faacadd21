package dev.squire.indexing;

import dev.squire.engine.Change;
import dev.squire.upkeep.Aspect;
import java.util.Set;
import org.lance.Dataset;

/** The commit that removes one index. */
record Drop(String name) implements Change {
  @Override
  public void commit(Dataset dataset) {
    dataset.dropIndex(name);
  }

  @Override
  public boolean made(Step step) {
    return Aspect.indexNames(step.before()).contains(name)
        && !Aspect.indexNames(step.after()).contains(name)
        && step.transaction().operation().equals("CreateIndex");
  }

  @Override
  public Set<Aspect> harm(Step step) {
    Set<Aspect> harm = Change.super.harm(step);
    if (Aspect.indexNames(step.after()).size() == Aspect.indexNames(step.before()).size() - 1) {
      harm.remove(Aspect.INDEXES);
    }
    return harm;
  }
}

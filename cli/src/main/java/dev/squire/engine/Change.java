package dev.squire.engine;

import dev.squire.lance.Manifest;
import dev.squire.lance.Transaction;
import dev.squire.upkeep.Aspect;
import java.util.Set;
import org.lance.Dataset;

/** One commit that the engine is to make. */
public interface Change {
  /** A version, with the one before it. */
  record Step(Manifest before, Manifest after, Transaction transaction) {}

  void commit(Dataset dataset);

  /** Knows the commit in the history. The engine's word is not enough: a response can be lost. */
  boolean made(Step step);

  /** What the commit changed, and should not have. */
  default Set<Aspect> harm(Step step) {
    return Aspect.changed(step.before(), step.after());
  }
}

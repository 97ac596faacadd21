package dev.squire.publish;

import dev.squire.engine.Change;
import dev.squire.engine.Snapshot;
import dev.squire.upkeep.Aspect;
import dev.squire.upkeep.Step;
import java.util.Optional;
import java.util.Set;

/** A change, with the checks that its candidate must pass. Each says what is wrong after "it". */
public interface Proposal {
  Change change();

  /** What the change is meant to alter. */
  default Set<Aspect> purpose() {
    return Set.of();
  }

  /** Whether a writer has overtaken the change in a way that Lance takes for no conflict. */
  default boolean isOvertaken(Step step) {
    return false;
  }

  /** From the manifests alone. It is asked again after each rebase. */
  Optional<String> checkManifest(Step step);

  /** By reading rows. It is asked again only if a rebase alters the {@link Step#effect}. */
  Optional<String> checkRows(Step step, Snapshot candidate);
}

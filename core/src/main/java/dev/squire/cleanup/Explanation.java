package dev.squire.cleanup;

import dev.squire.cleanup.explain.FileExplainer;
import dev.squire.cleanup.explain.FileStatus;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.cleanup.plan.PlanInputs;
import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A plan that was made from every object and every manifest of a table, with no cache. */
public final class Explanation {
  private final CleanupPlan plan;
  private final Map<String, FileStatus> memWal;

  Explanation(Plans plans) {
    this.plan = plans.table();
    this.memWal =
        plans.memWalFiles().stream()
            .collect(Collectors.toMap(status -> status.file().key(), status -> status));
  }

  /** Every object of the table, and why it is there, in the order of their keys. */
  public List<FileStatus> files() {
    return LazyLists.mapped(
        FileExplainer.of(plan), status -> memWal.getOrDefault(status.file().key(), status));
  }

  /** The files that versions need from outside the table, such as a shallow clone's source. */
  public List<FileReference> borrowedFiles() {
    PlanInputs inputs = plan.inputs();
    FileLocator locator = new FileLocator(inputs.uri(), List.of(), inputs.history());
    return inputs.usage().withBase().stream()
        .filter(file -> locator.directoryInBase(file).isEmpty())
        .toList();
  }
}

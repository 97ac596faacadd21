package dev.squire.cleanup;

import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import java.util.List;

/** A plan that was made from every object and every manifest of a table, with no cache. */
public final class Explanation {
  private final CleanupPlan plan;

  Explanation(CleanupPlan plan) {
    this.plan = plan;
  }

  /** Every object of the table, and why it is there, in the order of their keys. */
  public List<FileStatus> files() {
    return FileStatuses.of(plan);
  }

  /** The files that versions need from outside the table, such as a shallow clone's source. */
  public List<FileReference> borrowedFiles() {
    Survey survey = plan.survey();
    FileLocator locator = new FileLocator(survey.uri(), List.of(), survey.history());
    return survey.usage().withBase().stream()
        .filter(file -> locator.directoryInBase(file).isEmpty())
        .toList();
  }
}

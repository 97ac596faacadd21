package dev.squire.cli;

import dev.squire.Progress;
import dev.squire.compaction.Compactor;
import dev.squire.lance.Table;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = "Merge small fragments and drop deleted rows, in a new version.")
final class CompactCommand extends WorkerCommand {

  @Option(
      names = "--target-rows",
      paramLabel = "N",
      description = "The most rows in a new fragment. Default: 1048576.")
  long targetRows = 1 << 20;

  @Option(
      names = "--no-tag",
      description = "Do not add a Lance tag to the pin that guards the work.")
  boolean noTag;

  @Option(names = "--dry-run", description = "Print the plan and change nothing.")
  boolean dryRun;

  @Override
  Outcome work(Table table, Progress progress) {
    if (targetRows < 1 || targetRows > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "--target-rows is %d. Write a number from 1 to %d."
              .formatted(targetRows, Integer.MAX_VALUE));
    }
    Compactor compactor = new Compactor(table, Storage.settings(uri()), targetRows, progress);
    String holder = Objects.requireNonNullElse(runId, System.getProperty("user.name"));
    Compactor.Result result = dryRun ? compactor.preview() : compactor.run(holder, !noTag);
    return new Outcome(
        Json.object(
            "uri", uri(),
            "dryRun", dryRun,
            "readVersion", result.readVersion(),
            "fragmentsRemoved", result.fragmentsRemoved(),
            "fragmentsAdded", result.fragmentsAdded(),
            "rowsRewritten", result.rowsRewritten()),
        result.fragmentsRemoved() == 0
            ? "Nothing to compact."
            : "%s %s into %d (%s)."
                .formatted(
                    dryRun ? "Would merge" : "Merged",
                    Text.count(result.fragmentsRemoved(), "fragment"),
                    result.fragmentsAdded(),
                    Text.count(result.rowsRewritten(), "row")),
        "");
  }
}

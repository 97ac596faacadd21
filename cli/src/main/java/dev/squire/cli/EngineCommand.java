package dev.squire.cli;

import dev.squire.Progress;
import dev.squire.engine.Committer;
import dev.squire.lance.Table;
import dev.squire.upkeep.Work;
import java.util.Objects;
import picocli.CommandLine.Option;

/** A command that commits through Lance's engine. */
abstract class EngineCommand extends WorkerCommand {
  @Option(
      names = "--no-tag",
      description = "Do not add a Lance tag to the pin that guards the work.")
  boolean noTag;

  @Option(names = "--dry-run", description = "Say what would be done, and change nothing.")
  boolean dryRun;

  final Committer committer(Table table, Work work, Progress progress) {
    String holder = Objects.requireNonNullElse(runId, System.getProperty("user.name"));
    return new Committer(table, storage().settings(uri()), work, holder, !noTag, progress);
  }
}

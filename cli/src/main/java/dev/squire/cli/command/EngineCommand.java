package dev.squire.cli.command;

import dev.squire.Progress;
import dev.squire.cli.engine.Engines;
import dev.squire.cli.option.EngineOption;
import dev.squire.cli.output.CommandOutput;
import dev.squire.cli.publish.EngineCommitter;
import dev.squire.lance.Table;
import dev.squire.maintenance.engine.EngineOperation;
import dev.squire.report.EngineUsed;
import picocli.CommandLine.Mixin;

/** A command that commits what an engine writes. */
abstract class EngineCommand extends CommittingCommand {
  @Mixin EngineOption engine = new EngineOption();

  abstract EngineOperation kind();

  abstract CommandOutput work(EngineCommitter committer);

  @Override
  final boolean usesEngine() {
    return true;
  }

  @Override
  final CommandOutput work(Table table, Progress progress) {
    try (Engines engines = engine.findLater(table, storage(), launcher())) {
      EngineCommitter committer = new EngineCommitter(table, engines, kind(), author(), progress);
      return work(committer);
    }
  }

  /** Known only once the work has looked at the head. */
  static EngineUsed engineOf(EngineCommitter committer) {
    return EngineOption.describe(committer.engine().version());
  }
}

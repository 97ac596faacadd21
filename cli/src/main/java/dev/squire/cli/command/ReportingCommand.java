package dev.squire.cli.command;

import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.cli.option.OutputOption;
import dev.squire.cli.output.CommandOutput;
import dev.squire.cli.output.ProgressLine;
import dev.squire.cli.program.ExitCode;
import dev.squire.lance.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A command that ends in a report: a table for people, or one JSON document for programs. */
abstract class ReportingCommand extends TableCommand {
  @Mixin OutputOption output = new OutputOption();

  abstract CommandOutput run(Table table, Progress progress);

  @Override
  final int execute(Table table, ProgressLine progress) {
    CommandOutput result = run(table, progress);
    progress.clear();
    output.print(out(), result);
    if (result.failure() != null && output.isJson()) {
      err().println("squire: " + result.summary()); // The document has the figures, and no cure.
    }
    if (result.refusal()) {
      return ExitCode.REFUSED;
    }
    return result.failure() == null ? ExitCode.DONE : ExitCode.FAILED;
  }

  @Override
  void failed(SquireException failure, @Nullable Table table) {
    output.printFailure(out(), failure);
  }
}

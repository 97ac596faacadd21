package dev.squire.cli;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.lance.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that ends in a report: a table for people, or one JSON document for programs. */
abstract class ReportingCommand extends TableCommand {
  private static final Gson JSON =
      new GsonBuilder().setPrettyPrinting().serializeNulls().disableHtmlEscaping().create();

  enum Format {
    TEXT,
    JSON
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  Format format = Format.TEXT;

  abstract Outcome run(Table table, Progress progress);

  @Override
  final int execute(Table table, ProgressLine progress) {
    Outcome outcome = run(table, progress);
    progress.clear();
    if (format == Format.JSON) {
      out().println(JSON.toJson(outcome.json()));
    } else {
      out()
          .println(
              (outcome.details().isEmpty() ? "" : outcome.details() + "\n") + outcome.summary());
    }
    return outcome.failure() == null ? Squire.DONE : Squire.FAILED;
  }

  @Override
  void failed(SquireException failure, @Nullable Table table) {
    if (format == Format.JSON) {
      out()
          .println(
              JSON.toJson(
                  Json.object(
                      "error",
                      Json.object("reason", failure.reason(), "message", failure.getMessage()))));
    }
  }
}

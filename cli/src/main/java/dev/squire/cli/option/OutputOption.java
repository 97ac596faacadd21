package dev.squire.cli.option;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.SquireException;
import dev.squire.cli.output.CommandOutput;
import dev.squire.json.JsonText;
import java.io.PrintWriter;
import java.util.Locale;
import picocli.CommandLine.Option;

/** The choice between text for people and one JSON document for programs. */
public final class OutputOption {
  enum Format {
    TEXT,
    JSON;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  Format format = Format.TEXT;

  public boolean isJson() {
    return format == Format.JSON;
  }

  public void print(PrintWriter out, CommandOutput output) {
    if (format == Format.TEXT) {
      output.listing().print(out);
    }
    String details = output.details().isEmpty() ? "" : output.details() + "\n";
    print(out, output.json(), details + output.summary());
  }

  public void print(PrintWriter out, JsonNode json, String text) {
    if (isJson()) {
      JsonText.printPretty(json, out);
      out.println();
    } else if (!text.isEmpty()) {
      out.println(text);
    }
  }

  /** People have read of it on stderr. */
  public void printFailure(PrintWriter out, SquireException failure) {
    print(out, CommandOutput.errorJson(failure), "");
  }
}

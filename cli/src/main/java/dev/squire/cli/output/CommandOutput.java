package dev.squire.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.SquireException;
import dev.squire.json.Json;
import dev.squire.report.OperationResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a command has to say.
 *
 * @param summary one sentence
 * @param listing for people, printed first and row by row, since it may be very long
 * @param details for people, printed above the summary
 * @param failure the reason, if the command did its work and what it found is bad
 * @param refusal whether that failure is work that it left undone for safety
 */
public record CommandOutput(
    ObjectNode json,
    String summary,
    TextTable listing,
    String details,
    @Nullable String failure,
    boolean refusal) {
  public CommandOutput(ObjectNode json, String summary, String details) {
    this(json, summary, TextTable.of(), details, null, false);
  }

  public CommandOutput(OperationResult result, String summary, String details) {
    this(result.toJson(), summary, details);
  }

  public CommandOutput withListing(TextTable rows) {
    return new CommandOutput(json, summary, rows, details, failure, refusal);
  }

  /** With a line for each of these after the summary. */
  public CommandOutput withWarnings(List<String> warnings) {
    String lines =
        warnings.stream().map(line -> "\nWarning: " + Text.printable(line)).collect(joining());
    return new CommandOutput(json, summary + lines, listing, details, failure, refusal);
  }

  /** For a command that did its work, and found something bad. */
  public CommandOutput failing(String reason) {
    return new CommandOutput(json, summary, listing, details, reason, false);
  }

  /** For a command that did what it safely could, and not all that it was asked. */
  public CommandOutput refused(String reason) {
    return new CommandOutput(json, summary, listing, details, reason, true);
  }

  /** What {@code -o json} prints for a command that could not do its work. */
  public static ObjectNode errorJson(SquireException failure) {
    return Json.object(
        "error", Json.object("reason", failure.reason(), "message", failure.getMessage()));
  }
}

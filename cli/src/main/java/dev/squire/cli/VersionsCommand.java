package dev.squire.cli;

import com.google.gson.JsonObject;
import dev.squire.Progress;
import dev.squire.cleanup.VersionListing;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.retention.Verdict;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "versions", description = "List the versions: which would stay, and why.")
final class VersionsCommand extends ReportingCommand {
  @Mixin KeepOptions keep = new KeepOptions();

  // Accepted so that the flags of a cleanup can be tried here unchanged.
  @Option(names = "--allow-unsafe", hidden = true)
  boolean allowUnsafe;

  @Override
  Outcome run(Table table, Progress progress) {
    List<VersionListing.Row> rows = VersionListing.of(table, keep.policy(), progress);
    Text text = Text.table("BRANCH", "VERSION", "COMMITTED", "ROWS", "FRAGMENTS", "KEPT BY");
    List<JsonObject> versions = new ArrayList<>();
    for (VersionListing.Row row : rows) {
      Verdict verdict = row.verdict();
      VersionId id = verdict.manifest().id();
      text.row(
          id.branch(),
          id.number(),
          Text.seconds(row.commitTime()),
          row.rows(),
          row.fragments(),
          verdict.kept() ? Text.list(verdict.reasons()) : null);
      versions.add(
          Json.object(
              "branch", id.branch(),
              "version", id.number(),
              "commitTime", row.commitTime(),
              "rows", row.rows(),
              "fragments", row.fragments(),
              "kept", verdict.kept(),
              "reasons", verdict.reasons()));
    }
    long kept = rows.stream().filter(row -> row.verdict().kept()).count();
    return new Outcome(
        Json.object("uri", uri(), "versions", versions),
        "%s; a cleanup with these rules would keep %d."
            .formatted(Text.count(rows.size(), "version"), kept),
        text.toString());
  }
}

package dev.squire.cli.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.Progress;
import dev.squire.Sizes;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.cleanup.Explanation;
import dev.squire.cleanup.explain.FileStatus;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.cli.option.CleanupOptions;
import dev.squire.cli.output.CommandOutput;
import dev.squire.cli.output.HolderNames;
import dev.squire.cli.output.Text;
import dev.squire.cli.output.TextTable;
import dev.squire.json.Json;
import dev.squire.lance.FileReference;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.report.FileTotals;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "files", description = "List every object of a table, and why it is there.")
public final class FilesCommand extends ReportingCommand {
  @Mixin CleanupOptions options = new CleanupOptions();

  @Override
  CommandOutput run(Table table, Progress progress) {
    CleanupPolicy policy = options.policy(CleanupPolicy.DEFAULT.settle(), true);
    Explanation explanation = new Cleanup(table, policy, progress).explain();
    List<FileStatus> statuses = explanation.files();
    HolderNames names = new HolderNames(table, progress);
    Map<String, FileTotals> byState = new TreeMap<>();
    for (FileStatus status : statuses) {
      byState.merge(
          status.state().label(), FileTotals.of(List.of(status.file())), FileTotals::plus);
    }
    FileTotals total = byState.values().stream().reduce(new FileTotals(0, 0), FileTotals::plus);
    // Rows and entries are made as they are printed, since a million would not fit in memory.
    TextTable rows =
        TextTable.of("PATH", "KIND", "SIZE", "STATE", "KEPT BY")
            .withRows(statuses, status -> row(status, names));
    ArrayNode entries =
        new ArrayNode(
            JsonNodeFactory.instance,
            LazyLists.mapped(statuses, status -> entry(status, table.uri(), names)));
    TextTable borrowedText = TextTable.of("FILE STORED ELSEWHERE", "KIND", "LOCATION");
    List<ObjectNode> borrowed = new ArrayList<>();
    for (FileReference file : explanation.borrowedFiles()) {
      FileReference.Base base = requireNonNull(file.base());
      String path = (base.tableRoot() ? file.kind().directory() : "") + file.name();
      borrowedText.row(path, file.kind().label(), base.location());
      borrowed.add(Json.object("path", path, "kind", file.kind().label(), "base", base.location()));
    }
    return new CommandOutput(
            Json.object(
                "uri",
                uri().toString(),
                "totalFiles",
                total.files(),
                "totalBytes",
                total.bytes(),
                "byState",
                byState,
                "files",
                entries,
                "borrowed",
                borrowed),
            "%s, %s in all."
                .formatted(Text.count(total.files(), "file"), Sizes.format(total.bytes())),
            (borrowed.isEmpty() ? "" : "\n" + borrowedText)
                + "\n"
                + TextTable.ofTotals("STATE", byState))
        .withListing(rows);
  }

  private static List<Object> row(FileStatus status, HolderNames names) {
    TableFile file = status.file();
    return List.of(
        file.key(),
        file.kind().label(),
        Sizes.format(file.object().size()),
        status.state().label(),
        Text.list(names.describe(status.reasons())));
  }

  private static JsonNode entry(FileStatus status, TableUri uri, HolderNames names) {
    TableFile file = status.file();
    return Json.object(
        "path", file.key(),
        "kind", file.kind().label(),
        "base", (uri + "/" + file.root()).replaceFirst("/$", ""),
        "bytes", file.object().size(),
        "state", status.state().label(),
        "reasons", names.describe(status.reasons()));
  }
}

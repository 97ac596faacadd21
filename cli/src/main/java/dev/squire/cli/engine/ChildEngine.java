package dev.squire.cli.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.cli.budget.RunRequests;
import dev.squire.json.Json;
import dev.squire.json.JsonRecords;
import dev.squire.json.JsonText;
import dev.squire.lance.FileKind;
import dev.squire.maintenance.check.IndexQueryResult;
import dev.squire.maintenance.compaction.RowRange;
import dev.squire.maintenance.engine.EngineLimits;
import dev.squire.maintenance.engine.EngineVersion;
import dev.squire.maintenance.index.IndexProperties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An engine in a child process, so that it can crash or be killed and leave Squire standing.
 *
 * <p>They exchange lines of JSON. The child begins with a greeting, and is sent its {@link
 * Connection}. Then it answers each {@code call} with a {@code value} or an {@code error}, and may
 * add how many {@code requests} it sent, and whether it was {@code throttled}.
 */
public final class ChildEngine implements Engine, RowSampler {

  /** Lance tells a conflict only by its words. */
  private static final List<String> CONFLICTS =
      List.of(
          "Retryable commit conflict",
          "Incompatible transaction",
          "Commit conflict for version",
          "Too many concurrent writers");

  /**
   * What a child answers when it has staged a manifest.
   *
   * @param path in Lance's store, and so with the table's root before the key
   */
  public record StagedPath(String path, long size) {}

  private final EngineVersion version;
  private final EngineLimits limits;
  private final EngineConnection connection;
  private final EngineLauncher launcher;
  private final List<String> command;
  private @Nullable EngineProcess process;
  private boolean connected;
  private boolean failed;
  private String root;

  /**
   * @param launched a child that has only greeted so far, if there is one
   */
  public ChildEngine(
      EngineVersion version,
      EngineLimits limits,
      EngineConnection connection,
      EngineLauncher launcher,
      List<String> command,
      @Nullable EngineProcess launched) {
    this.version = version;
    this.limits = limits;
    this.connection = connection;
    this.launcher = launcher;
    this.command = command;
    this.process = launched;
    this.root = connection.root();
  }

  @Override
  public EngineVersion version() {
    return version;
  }

  @Override
  public EngineLimits limits() {
    return limits;
  }

  /** To scan, lance-core would need a library of 78 MB. */
  @Override
  public Optional<RowSampler> sampler() {
    return version.name().equals(EngineVersion.PYTHON) ? Optional.of(this) : Optional.empty();
  }

  @Override
  public List<IndexProperties> describe(ManifestLocation at) {
    return call("open the indexes", "describe", Map.of("version", locate(at)))
        .propertyStream()
        .map(index -> traits(index.getKey(), index.getValue()))
        .toList();
  }

  @Override
  public long count(ManifestLocation at, String predicate) {
    JsonNode rows =
        call("count rows", "count", Map.of("version", locate(at), "predicate", predicate));
    if (!rows.isIntegralNumber()) {
      throw failure("count rows", "it answered " + JsonText.compact(rows));
    }
    return rows.longValue();
  }

  @Override
  public RewriteResult rewrite(ManifestLocation at, RewriteTask task) {
    return new RewriteResult(
        (ObjectNode)
            call("rewrite fragments", "rewrite", Map.of("version", locate(at), "task", task)));
  }

  @Override
  public Optional<Staged> stage(ManifestLocation base, CommitRequest request) {
    String kind = request.getClass().getSimpleName();
    return staged(
        call("commit", "stage", Map.of("version", locate(base), "kind", kind, "change", request)));
  }

  @Override
  public Optional<Staged> resume(boolean published) {
    return staged(call("commit", "resume", Map.of("published", published)));
  }

  @Override
  public Digests digest(Rows before, Rows after) {
    return JsonRecords.read(
        call("read rows", "digest", Map.of("before", locate(before), "after", locate(after))),
        Digests.class);
  }

  @Override
  public List<IndexQueryResult> probe(
      ManifestLocation at, String index, List<RowRange> sample, boolean thorough) {
    JsonNode answers =
        call(
            "query index '" + index + "'",
            "probe",
            Map.of("version", locate(at), "index", index, "ranges", sample, "thorough", thorough));
    return List.of(JsonRecords.read(answers, IndexQueryResult[].class));
  }

  @Override
  public List<String> columnsWithExternalBlobs(ManifestLocation at, List<Long> fragments) {
    JsonNode columns =
        call("read blobs", "external_blobs", Map.of("version", locate(at), "fragments", fragments));
    return List.of(JsonRecords.read(columns, String[].class));
  }

  @Override
  public void close() {
    if (process != null && failed) {
      process.close();
    } else if (process != null) {
      launcher.release(process, connected);
    }
    failed = false;
    process = null;
    connected = false;
  }

  private Map<String, Object> locate(ManifestLocation snapshot) {
    return Map.of("number", snapshot.number(), "path", root + snapshot.key());
  }

  private Map<String, Object> locate(Rows rows) {
    return Map.of("version", locate(rows.version()), "ranges", rows.ranges());
  }

  private Optional<Staged> staged(JsonNode answer) {
    if (answer.isNull()) {
      return Optional.empty();
    }
    StagedPath staged = JsonRecords.read(answer, StagedPath.class);
    String path = staged.path();
    // Lance's own spelling: given one that it cannot find, it opens the version of that number.
    root = path.substring(0, path.lastIndexOf(FileKind.MANIFEST.directory()));
    return Optional.of(new Staged(path.substring(root.length()), staged.size()));
  }

  private static IndexProperties traits(String name, JsonNode statistics) {
    Map<String, String> settings = new HashMap<>();
    ((ArrayNode) statistics.get("indices")).forEach(segment -> collect(segment, settings));
    return new IndexProperties(name, statistics.get("index_type").asText(), settings);
  }

  /** The outermost value of each key counts. */
  private static void collect(JsonNode json, Map<String, String> settings) {
    if (json instanceof ObjectNode object) {
      object
          .propertyStream()
          .filter(entry -> entry.getValue().isValueNode() && !entry.getValue().isNull())
          .forEach(entry -> settings.putIfAbsent(entry.getKey(), entry.getValue().asText()));
      if (object.get("custom_stop_words") instanceof ArrayNode words) {
        settings.put("custom_stop_words", JsonText.compact(words));
      }
      object.forEach(inner -> collect(inner, settings));
    }
  }

  /**
   * @param action completes "Lance could not"
   */
  private JsonNode call(String action, String name, Map<String, Object> arguments) {
    ObjectNode answer;
    try {
      if (process == null) {
        process = launcher.startAndAwaitGreeting(command);
      }
      answer = ask(process, Json.object("call", name, "arguments", arguments));
    } catch (IOException e) {
      failed = true;
      close();
      throw failure(action, "it " + e.getMessage());
    }
    if (answer.has("error")) {
      failed = true;
      throw failure(action, answer.get("error").asText());
    }
    return Objects.requireNonNullElse(answer.get("value"), NullNode.getInstance());
  }

  private ObjectNode ask(EngineProcess child, ObjectNode request) throws IOException {
    List<String> lines = new ArrayList<>();
    if (!connected) {
      lines.add(JsonText.compact(Json.of(connection)));
    }
    connected = true;
    RunRequests requests = launcher.requests();
    ObjectNode answer = Json.object();
    try {
      double rate = requests.beforeEngineCall();
      request.set("pace", Json.value(EnginePace.options(rate, requests.engineCeiling())));
      lines.add(JsonText.compact(request));
      answer = parse(child.exchange(lines));
      return answer;
    } finally {
      requests.afterEngineCall(
          answer.path("requests").longValue(), answer.path("throttled").booleanValue());
    }
  }

  public static ObjectNode parse(String line) throws IOException {
    try {
      return JsonText.parse(line);
    } catch (IOException e) {
      throw new IOException("printed something other than an answer: " + line, e);
    }
  }

  private SquireException failure(String action, String message) {
    if (CONFLICTS.stream().anyMatch(message::startsWith)) {
      return Engine.conflict();
    }
    // The place in Lance's source means nothing to a user.
    String cause =
        connection
            .withoutSecrets(message)
            .replaceAll(", (location: )?\\S+\\.rs:\\d+:\\d+", "")
            .strip();
    // Some of its faults show only in the data, as with a vector of nothing but nulls.
    if (version.name().equals(EngineVersion.BUNDLED) && cause.contains("panicked")) {
      return new RefusedException(
          EngineLimits.UNPROVEN,
          "Squire's engine, %s, crashed on this table while trying to %s, and has changed nothing. %s The cause: %s"
              .formatted(version, action, Engines.INSTALL_PYLANCE, cause));
    }
    return new SquireException(
        FAILED,
        "Lance could not %s (%s): %s%s"
            .formatted(action, version, cause, cause.endsWith(".") ? "" : "."));
  }
}

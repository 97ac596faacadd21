package dev.squire.compaction;

import static java.util.Objects.requireNonNull;

import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.store.S3Settings;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.ReadOptions;
import org.lance.compaction.Compaction;
import org.lance.compaction.CompactionOptions;
import org.lance.compaction.CompactionTask;
import org.lance.compaction.RewriteResult;
import org.lance.compaction.TaskData;

/** Lance's native engine, open on one version. No other class touches it. */
final class Engine implements AutoCloseable {
  static final String CONFLICT = "CommitConflict";

  private final Dataset dataset;
  private final CompactionOptions options;
  private final Map<Long, FragmentMetadata> fragments = new HashMap<>();
  private final List<RewriteResult> rewritten = new ArrayList<>();

  private Engine(Dataset dataset, long targetRows) {
    this.dataset = dataset;
    // A deferred remap followed by index upkeep leaves indexes that give wrong answers.
    this.options =
        CompactionOptions.builder()
            .withTargetRowsPerFragment(targetRows)
            .withDeferIndexRemap(false)
            .build();
    dataset
        .getFragments()
        .forEach(f -> fragments.put(Integer.toUnsignedLong(f.getId()), f.metadata()));
  }

  static Engine open(TableUri uri, S3Settings settings, long version, long targetRows) {
    ReadOptions read =
        new ReadOptions.Builder()
            .setVersion(version)
            .setStorageOptions(uri instanceof TableUri.S3 ? storageOptions(settings) : Map.of())
            .build();
    return call(
        "open the table",
        () ->
            new Engine(
                Dataset.open().uri(EngineLimits.address(uri)).readOptions(read).build(),
                targetRows));
  }

  String indexKind(String name) {
    return call(
        "read index '" + name + "'",
        () -> String.valueOf(dataset.getIndexStatistics(name).get("index_type")));
  }

  /** Writes the group's rows into new files. Nothing refers to them until {@link #commit}. */
  void rewrite(List<Manifest.Fragment> group) {
    TaskData sources =
        new TaskData(group.stream().map(f -> requireNonNull(fragments.get(f.id()))).toList());
    RewriteResult result =
        call(
            "rewrite fragments",
            () -> new CompactionTask(sources, dataset.version(), options).execute(dataset));
    long written =
        result.getNewFragments().stream().mapToLong(FragmentMetadata::getPhysicalRows).sum();
    if (written != CompactionPlan.liveRows(group)) {
      throw new RefusedException(
          "RowCountMismatch",
          "Lance wrote %d rows in place of %d, so nothing was committed. Compact this table with the Lance that writes it."
              .formatted(written, CompactionPlan.liveRows(group)));
    }
    rewritten.add(result);
  }

  /** Returns the number of new fragments. */
  long commit() {
    return call(
        "commit",
        () -> Compaction.commitCompaction(dataset, rewritten, options).getFragmentsAdded());
  }

  @Override
  public void close() {
    dataset.close();
  }

  static SquireException conflict(@Nullable Throwable cause) {
    return new SquireException(
        CONFLICT,
        "A writer changed the same fragments or indexes, and writers win. No row was changed; run again when the table is quieter.",
        cause);
  }

  // Exception, not RuntimeException: the native side throws IOException without declaring it.
  private static <T> T call(String action, Callable<T> engine) {
    try {
      return engine.call();
    } catch (Exception | LinkageError e) {
      if (String.valueOf(e.getMessage()).contains("Retryable commit conflict")) {
        throw conflict(e);
      }
      throw new SquireException(
          "EngineFailed",
          "Lance could not %s: %s"
              .formatted(action, Objects.toString(e.getMessage(), e.toString())),
          e);
    }
  }

  private static Map<String, String> storageOptions(S3Settings settings) {
    Map<String, String> options = new HashMap<>();
    if (settings.endpoint() != null) {
      options.put("aws_endpoint", settings.endpoint().toString());
      options.put("allow_http", String.valueOf(settings.endpoint().getScheme().equals("http")));
      options.put("aws_region", "us-east-1");
    }
    if (settings.region() != null) {
      options.put("aws_region", settings.region());
    }
    if (settings.keys() != null) {
      options.put("aws_access_key_id", settings.keys().accessKeyId());
      options.put("aws_secret_access_key", settings.keys().secretAccessKey());
      if (settings.keys().sessionToken() != null) {
        options.put("aws_session_token", settings.keys().sessionToken());
      }
    }
    return options;
  }
}

package dev.squire.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.json.Json;
import dev.squire.store.DeletedObjects;
import dev.squire.store.Remedy;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code squire cleanup} did, or would do.
 *
 * @param filesRemoved with the manifests
 * @param bytesNotFreed how much of {@code bytesRemoved} the store is known to keep all the same
 * @param deletedObjects the {@linkplain DeletedObjects#label label} of what the store does with
 *     them; only if bytes were removed
 * @param lifecycle what would free {@code bytesNotFreed}
 * @param filesDeferred those that a later run deletes
 * @param usage only if the worker was asked to measure the table
 * @param waiting only if something is left in the undo window
 * @param memWal only if the cleanup collects a MemWAL, and the table has one
 * @param routine only if it was no full sweep, and so looked for no orphans
 */
public record CleanupResult(
    @Nullable String uri,
    boolean dryRun,
    long versionsRemoved,
    long versionsKept,
    long filesRemoved,
    long bytesRemoved,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long bytesNotFreed,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String deletedObjects,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Remedy lifecycle,
    long filesDeferred,
    long bytesDeferred,
    Map<String, FileTotals> removedByKind,
    List<RemovedVersions> removed,
    List<KeptVersions> kept,
    List<String> warnings,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ByteAccount usage,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable WaitingVersions waiting,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable MemWal memWal,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean routine)
    implements OperationResult {
  /** Consecutive versions of a branch, both ends included. */
  public record RemovedVersions(String branch, long from, long to) {}

  /** Consecutive versions of a branch that stay for the same reasons. */
  public record KeptVersions(String branch, long from, long to, List<String> reasons) {}

  /**
   * What became of a MemWAL, besides the files that went.
   *
   * @param generationsUnlisted those that new scans no longer find, and whose files a later run
   *     deletes
   * @param kept the largest groups, the largest first
   */
  public record MemWal(long generationsUnlisted, List<KeptFiles> kept) {}

  /** Files of a MemWAL that stay in the same state, for the same reasons. */
  public record KeptFiles(String state, List<String> reasons, long files, long bytes) {}

  /** The JSON of a run that had nothing to do, and so started no worker. */
  public static ObjectNode nothingDone() {
    return Json.object("dryRun", false, "versionsRemoved", 0, "filesRemoved", 0, "bytesRemoved", 0);
  }
}

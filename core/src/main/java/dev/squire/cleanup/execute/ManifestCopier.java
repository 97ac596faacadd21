package dev.squire.cleanup.execute;

import static java.util.stream.Collectors.toSet;

import dev.squire.Progress;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.PlanInputs;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.cleanup.window.Removal;
import dev.squire.cleanup.window.RemovalRecord;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.ledger.Ledger;
import dev.squire.store.BulkDeleter;
import dev.squire.store.StoreException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Puts the manifests that a plan removes into the undo window, before any of them is deleted. */
public final class ManifestCopier {
  private final Table table;
  private final Ledger ledger;
  private final CleanupPlan plan;
  private final String tableId;
  private final Progress progress;

  public ManifestCopier(Table table, CleanupPlan plan, String tableId, Progress progress) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.plan = plan;
    this.tableId = tableId;
    this.progress = progress;
  }

  /**
   * @return the manifests that can be brought back from now on, and so may be deleted
   */
  public List<ManifestFile> copy(Removal removal, Instant now) {
    List<ManifestFile> expired = plan.expired();
    List<ManifestFile> copied = new ArrayList<>();
    table
        .environment()
        .fetchEach(
            expired,
            file -> copyIfPresent(file, removal),
            (file, present) -> {
              if (present) {
                copied.add(file);
              }
              progress.report("copying manifests", copied.size(), expired.size());
            });
    // Another cleanup that removes a version after this look will see its copy. One that did so
    // before may not have, and may be deleting its files.
    History history = table.historyRechecked(plan.inputs().history(), copied);
    List<ManifestFile> safe = copied.stream().filter(history::has).toList();
    BulkDeleter.deleteOrFail(
        table.store(),
        copied.stream().filter(file -> !history.has(file)).map(removal::copyKey).toList());
    if (!safe.isEmpty()) {
      record(safe, now).write(ledger, removal);
    }
    return safe;
  }

  private boolean copyIfPresent(ManifestFile file, Removal removal) {
    try {
      table.store().copy(table.store(), file.object(), removal.copyKey(file));
      return true;
    } catch (StoreException e) {
      if (table.store().stat(file.key()).isPresent()) {
        throw e;
      }
      return false;
    }
  }

  private RemovalRecord record(List<ManifestFile> manifests, Instant now) {
    PlanInputs inputs = plan.inputs();
    FileUsage usage = inputs.usage();
    Set<String> names = manifests.stream().map(file -> file.id().branch()).collect(toSet());
    Map<String, RemovalRecord.BranchState> branches = new TreeMap<>();
    for (Manifest head : inputs.heads()) {
      branches.put(head.file().id().branch(), RemovalRecord.BranchState.of(head, inputs.history()));
    }
    branches.keySet().retainAll(names);
    FileUsage.Group group = usage.group(manifests);
    return new RemovalRecord(
        tableId,
        now,
        manifests.stream()
            .map(
                file ->
                    new RemovalRecord.Version(
                        file.id(), file.object().size(), usage.commitTimes().get(file.id())))
            .toList(),
        branches,
        RemovalRecord.countFiles(
            IntStream.range(0, inputs.files().size())
                .filter(index -> usage.isNeeded(index, group))
                .mapToObj(inputs.files()::get)));
  }
}

package dev.squire.cleanup.execute;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.cleanup.plan.ClaimCollector;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.MetadataClaims;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionHint;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.NoticeWriter;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pins;
import dev.squire.pin.QuarantinePin;
import dev.squire.retention.Claim;
import dev.squire.store.BulkDeleter;
import dev.squire.store.ObjectStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Removes a plan's manifests under a notice, sparing whatever is claimed in the meantime.
 *
 * <p>A batch is as many as can be deleted at once, so that every request follows its look at the
 * claims directly and none waits for another.
 */
public final class VersionRemover {
  private final Environment deleting;
  private final Table table;
  private final History planned;
  private final MetadataClaims metadataClaims;
  private final String tableId;
  private final NoticeWriter notice;
  private final BulkDeleter deleter;
  private final Progress progress;
  private final List<ManifestFile> waiting = new ArrayList<>();

  /** Their delete was sent and did not succeed, so it may yet land. The notice must outlive it. */
  private final Set<ManifestFile> inDoubt = new LinkedHashSet<>();

  /** As of the last look, for the batch that follows it and for the heads that may claim some. */
  private History current;

  /** Those of the last look, which cover nothing that is still waiting. */
  private Set<Claim> honoured = Set.of();

  public VersionRemover(
      Table table,
      CleanupPlan plan,
      String tableId,
      String runId,
      BulkDeleter deleter,
      Progress progress) {
    this.deleting = table.environment().limitedTo(BulkDeleter.BATCHES_AT_ONCE);
    this.table = table;
    this.planned = plan.inputs().history();
    this.metadataClaims = plan.inputs().metadataClaims();
    this.current = planned;
    this.tableId = tableId;
    this.notice = new NoticeWriter(table, tableId, runId);
    this.deleter = deleter;
    this.progress = progress;
  }

  /**
   * @param expired those of the plan, or some of them
   * @param beforeFirstDelete records the files, whose only proof of age is about to go
   * @return the manifests that were deleted
   */
  public List<ManifestFile> remove(List<ManifestFile> expired, Runnable beforeFirstDelete) {
    waiting.addAll(expired);
    if (waiting.isEmpty()) {
      return List.of();
    }
    List<ManifestFile> removed;
    try {
      notice.write(waiting);
      removed = removeInBatches(beforeFirstDelete);
    } catch (RuntimeException e) {
      try {
        closeNotice();
      } catch (SquireException closing) {
        e.addSuppressed(closing);
      }
      throw e;
    }
    closeNotice();
    return removed;
  }

  private List<ManifestFile> removeInBatches(Runnable beforeFirstDelete) {
    List<ManifestFile> removed = new ArrayList<>();
    beforeFirstDelete.run();
    while (!waiting.isEmpty()) {
      progress.report("removing versions", removed.size(), removed.size() + (long) waiting.size());
      notice.withdrawBatch();
      if (notice.isDueForRenewal() && !rewriteNotice()) {
        break;
      }
      boolean spared = spareClaimed();
      if (!spared && !announceBatch()) {
        // The batch's notice stands by now, so this look may take its time.
        if (!rewriteNotice()) {
          break;
        }
        spared = spareClaimed();
      }
      if (spared) {
        if (!rewriteNotice()) {
          break;
        }
        continue; // That took time, and a tag may have come.
      }
      if (!notice.stands()) {
        break;
      }
      removed.addAll(deleteBatch());
    }
    return removed;
  }

  private boolean announceBatch() {
    List<ManifestFile> batch = nextBatch();
    dropLaggingHints(batch);
    return notice.writeBatch(batch);
  }

  private List<ManifestFile> deleteBatch() {
    List<ManifestFile> batch = nextBatch();
    waiting.subList(0, batch.size()).clear();
    inDoubt.addAll(batch);
    try {
      List<ManifestFile> deleted = new ArrayList<>();
      deleting.fetchEach(
          BulkDeleter.batches(batch),
          request -> deleter.deleteBatch(request, ManifestFile::key),
          (request, gone) -> deleted.addAll(gone));
      deleted.forEach(inDoubt::remove);
      current = current.without(deleted);
      return deleted;
    } finally {
      if (batch.stream().anyMatch(inDoubt::contains)) {
        notice.abandonBatch();
      }
    }
  }

  private List<ManifestFile> nextBatch() {
    int most = deleting.parallelism() * ObjectStore.MAX_DELETE_BATCH;
    return List.copyOf(waiting.subList(0, Math.min(most, waiting.size())));
  }

  /**
   * Looks for claims, which must follow the writing of the notice. Returns whether it found any.
   */
  private boolean spareClaimed() {
    // The clock comes first, or a pin that is renewed just after the listing would look lapsed.
    Instant now = new Ledger(table).now(tableId);
    List<ListedPin> pins = new Pins(table).list();
    QuarantinePin.check(pins);
    List<ManifestFile> batch = nextBatch();
    current =
        metadataClaims.followsHeads()
            ? table.historySince(current, batch)
            : table.historyRechecked(current, batch);
    Set<Claim> claims = new HashSet<>(ClaimCollector.read(table, current, pins, now));
    claims.addAll(metadataClaims.claimsIn(table, current, now));
    List<Claim> fresh = claims.stream().filter(claim -> !honoured.contains(claim)).toList();
    honoured = claims;

    // All that waits is gone through only for a reason, or the run would cost its square.
    boolean changed =
        batch.stream().anyMatch(this::hasChanged) && waiting.removeIf(this::hasChanged);
    boolean claimed =
        !fresh.isEmpty()
            && waiting.removeIf(file -> fresh.stream().anyMatch(claim -> claim.covers(file.id())));
    return changed || claimed;
  }

  /** A table or branch that was made again has other manifests under the same names. */
  private boolean hasChanged(ManifestFile file) {
    String branch = file.id().branch();
    return !current.has(file)
        || current.head(branch).equals(Optional.of(file))
        || !current.record(branch).equals(planned.record(branch));
  }

  private void dropLaggingHints(List<ManifestFile> batch) {
    Map<String, Long> highest = new TreeMap<>();
    batch.forEach(file -> highest.merge(file.root(), file.number(), Math::max));
    highest.forEach((root, gap) -> VersionHint.dropUnlessAbove(table.store(), root, gap));
  }

  /** Returns false, and writes nothing, if the notice no longer stands. */
  private boolean rewriteNotice() {
    boolean stands = notice.stands();
    if (stands) {
      notice.write(Stream.concat(inDoubt.stream(), waiting.stream()).toList());
    }
    return stands;
  }

  private void closeNotice() {
    if (inDoubt.isEmpty()) {
      notice.withdraw();
      return;
    }
    notice.withdrawBatch();
    if (notice.stands()) {
      notice.write(inDoubt);
    }
  }
}

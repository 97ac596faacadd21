package dev.squire.cleanup;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.store.StoreException;
import java.time.Instant;
import java.util.List;

/** Plans and runs cleanups of one table. */
public final class Cleanup {
  private final Table table;
  private final Ledger ledger;
  private final CleanupPolicy policy;
  private final Progress progress;

  public Cleanup(Table table, CleanupPolicy policy, Progress progress) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.policy = policy;
    this.progress = progress;
  }

  /**
   * What {@link #run} would do now. It only reads.
   *
   * @throws RefusedException wherever a run would be refused
   */
  public CleanupPlan plan() {
    return plan(estimateTime());
  }

  /** As {@link #plan}, but also for a table whose head has lost files. It only reads. */
  public CleanupPlan explain() {
    return explain(estimateTime());
  }

  /**
   * Plans and deletes. With nothing to do it writes nothing. If it fails or is killed, the next run
   * finishes its work.
   *
   * @throws RefusedException if it cannot be sure what is needed
   */
  public CleanupReport run() {
    CleanupPlan plan = plan();
    if (!plan.hasWork()) {
      return plan.preview();
    }
    String tableId = ledger.establish();
    Instant now = ledger.now(tableId);
    // The plan's clock was an estimate, and it had the table's id only if there was one.
    String plannedId = plan.survey().tableId();
    if (plan.survey().now().isAfter(now) || (plannedId != null && !plannedId.equals(tableId))) {
      plan = plan(now);
    }
    return carryOut(plan, tableId);
  }

  private CleanupPlan plan(Instant now) {
    CleanupPlan plan = explain(now);
    requireWholeHeads(plan.survey());
    plan.floors().requireValid();
    return plan;
  }

  private CleanupPlan explain(Instant now) {
    try {
      Survey survey = Survey.take(table, policy.accepted(), now, progress);
      Floors floors = Floors.read(table, survey.history(), survey.heads(), policy.floors(), now);
      return Planner.plan(survey, policy, floors);
    } catch (StoreException e) {
      throw unreadable(e);
    }
  }

  /**
   * The first request. A wrong address or key is a plain failure, and says nothing of the table.
   */
  private Instant estimateTime() {
    try {
      return table.store().estimateTime();
    } catch (StoreException e) {
      throw e.kind() == StoreException.Kind.FAILED ? unreadable(e) : e;
    }
  }

  private static RefusedException unreadable(StoreException failure) {
    return new RefusedException(
        "StoreUnreadable", "What the table needs is unknown. " + failure.getMessage(), failure);
  }

  /** If a head is broken, an older version may be the only good copy of the table. */
  private static void requireWholeHeads(Survey survey) {
    FileLocator locator = new FileLocator(survey.uri(), survey.files(), survey.history());
    for (Manifest head : survey.heads()) {
      for (FileReference file : head.files()) {
        if (head.cannotBeReadWithout(file) && locator.isLost(head.file(), file)) {
          throw new RefusedException(
              "HeadIncomplete",
              "The head, %s, needs %s, which is missing. Run `squire verify` to find the last whole version, and restore that."
                  .formatted(head.file().id(), file.path()));
        }
      }
    }
  }

  private CleanupReport carryOut(CleanupPlan plan, String tableId) {
    String runId = table.environment().newId();
    Deleter deleter = new Deleter(table.store());
    FileSweeper sweeper = new FileSweeper(table, plan, tableId, runId, deleter, progress);
    List<ManifestFile> removed =
        new VersionRemover(table, plan, tableId, runId, deleter, progress).remove(sweeper::record);

    Instant now = ledger.now(tableId);
    deleter.deleteAll(Marks.read(table, now).litter(tableId, now));
    deleter.deleteAll(plan.abandonedReports());

    List<TableFile> swept = sweeper.sweep();
    deleter.failIfAnyStayed();
    return new CleanupReport(
        plan.verdicts(), removed, swept, sweeper.deferred(), plan.floors().warnings());
  }
}

package dev.squire.cleanup;

import dev.squire.Internal;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.cleanup.execute.CopyRemover;
import dev.squire.cleanup.execute.FileSweeper;
import dev.squire.cleanup.execute.ManifestCopier;
import dev.squire.cleanup.execute.VersionRemover;
import dev.squire.cleanup.explain.ByteAccounting;
import dev.squire.cleanup.explain.WindowAccounting;
import dev.squire.cleanup.memwal.MemWalCollector;
import dev.squire.cleanup.memwal.MemWalPlan;
import dev.squire.cleanup.memwal.MemWalReport;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.CleanupSettings;
import dev.squire.cleanup.plan.FullSweepRecordUpdate;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.cleanup.plan.ManifestLoader;
import dev.squire.cleanup.plan.PlanInputs;
import dev.squire.cleanup.plan.RetentionState;
import dev.squire.cleanup.plan.RoutineLimits;
import dev.squire.cleanup.plan.RoutinePlan;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.cleanup.window.Removal;
import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.pin.QuarantinePin;
import dev.squire.report.ByteAccount;
import dev.squire.store.BulkDeleter;
import dev.squire.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans and runs cleanups of one table. */
public final class Cleanup {
  /**
   * @param before as the table was when the cleanup was planned; null for a routine run, which does
   *     not see every file, and with a warning if it is unknown for another reason
   */
  @Internal
  public record Measured(@Nullable ByteAccount before, CleanupReport report) {}

  private record Planned(
      Plans plans, ManifestLoader loader, Optional<FullSweepRecordUpdate> recordUpdate) {
    CleanupPlan plan() {
      return plans.table();
    }
  }

  private static final int READ_ATTEMPTS = 3;

  private final Table table;
  private final Ledger ledger;
  private final CleanupPolicy policy;
  private final CleanupSettings settings;
  private final RoutineLimits limits;
  private final Progress progress;

  public Cleanup(Table table, CleanupPolicy policy, Progress progress) {
    this(table, policy, RoutineLimits.DEFAULT, progress);
  }

  /** One that makes routine runs on other tables than usual. */
  @Internal
  public Cleanup(Table table, CleanupPolicy policy, RoutineLimits limits, Progress progress) {
    this(table, policy, version -> true, limits, progress);
  }

  /** A full sweep that removes no version but the {@code removable} ones. */
  @Internal
  public Cleanup(
      Table table, CleanupPolicy policy, Predicate<ManifestFile> removable, Progress progress) {
    this(table, inFull(policy), removable, RoutineLimits.DEFAULT, progress);
  }

  private Cleanup(
      Table table,
      CleanupPolicy policy,
      Predicate<ManifestFile> removable,
      RoutineLimits limits,
      Progress progress) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.policy = policy;
    this.settings = policy.settings(removable);
    this.limits = limits;
    this.progress = progress;
  }

  private static CleanupPolicy inFull(CleanupPolicy policy) {
    return policy.withFullSweepInterval(Duration.ZERO);
  }

  /**
   * What {@link #run} would do now. It only reads.
   *
   * @throws RefusedException wherever a run would be refused
   */
  public CleanupReport preview() {
    return plan(estimateTime()).plans().preview();
  }

  /**
   * Where the table's bytes go, and what a full sweep would free. It only reads.
   *
   * @throws RefusedException wherever a run would be refused
   */
  @Internal
  public ByteAccount accountBytes() {
    return account(new Cleanup(table, inFull(policy), progress).plan(estimateTime()));
  }

  /**
   * As {@link #run} or {@link #preview}, and {@link #accountBytes} from the same look at the table.
   */
  @Internal
  public Measured measureAndRun(boolean dryRun) {
    Planned planned = plan(estimateTime());
    ByteAccount before;
    try {
      before = planned.plan().inputs().isRoutine() ? null : account(planned);
    } catch (RefusedException e) {
      // The cleanup may not need that manifest. It plans anew, since this reading was cut short.
      CleanupReport report = dryRun ? preview() : run();
      return new Measured(
          null, report.withWarning("The table was not measured. " + e.getMessage()));
    }
    return new Measured(before, dryRun ? planned.plans().preview() : run(planned, newDeleter()));
  }

  private static ByteAccount account(Planned planned) {
    CleanupPlan plan = planned.plan();
    return reading(
        () -> {
          if (plan.verdicts().stream().anyMatch(ByteAccounting::isOnlyHeld)) {
            planned.loader().load(plan.surviving());
            plan.inputs().usage().requireNoneMissed(plan.surviving());
          }
          return ByteAccounting.withMemWal(ByteAccounting.of(plan), planned.plans().memWalFiles());
        });
  }

  /**
   * What would go in the end, undo windows aside, that stays under another policy. Both are applied
   * to one look at the table. It only reads.
   *
   * @throws RefusedException wherever a run would be refused
   */
  @Internal
  public PolicyDifference beyond(CleanupPolicy other) {
    Cleanup proposed = new Cleanup(table, inFull(policy).endingUndoWindow(), progress);
    Plans plans = proposed.plan(estimateTime()).plans();
    PlanInputs inputs = plans.table().inputs();
    Cleanup present = new Cleanup(table, other.endingUndoWindow(), progress);
    return PolicyDifference.of(
        plans, reading(() -> present.plan(inputs.under(present.settings, table)).plans()));
  }

  /** Why each object is there, also in a table whose head has lost files. It only reads. */
  @Internal
  public Explanation explain() {
    Instant now = estimateTime();
    return reading(
        () -> {
          PlanInputs inputs =
              PlanInputs.take(table, settings, PlanInputs.Scope.EVERYTHING, now, progress);
          return new Explanation(
              withMemWal(
                  new ManifestLoader(table, inputs, settings, progress).planFromEverything()));
        });
  }

  /**
   * Plans and deletes. With nothing to do it writes nothing, except the caches of a large table. If
   * it fails or is killed, the next run finishes its work.
   *
   * @throws RefusedException if it cannot be sure what is needed
   */
  public CleanupReport run() {
    return run(newDeleter());
  }

  /** As {@link #run()}, for a caller that then asks the deleter what was locked. */
  @Internal
  public CleanupReport run(BulkDeleter deleter) {
    return run(plan(estimateTime()), deleter);
  }

  private BulkDeleter newDeleter() {
    return new BulkDeleter(table.store());
  }

  private CleanupReport run(Planned planned, BulkDeleter deleter) {
    if (!planned.plans().hasWork()
        && !planned.loader().isWorthCaching(planned.plan())
        && planned.recordUpdate().isEmpty()) {
      return planned.plans().preview();
    }
    PlanInputs inputs = planned.plan().inputs();
    String tableId = ledger.establish(inputs.history().head(VersionId.MAIN).orElseThrow());
    Instant now = ledger.now(tableId);
    // The plan's clock was an estimate, and it had the table's id only if there was one.
    if (inputs.now().isAfter(now)
        || (inputs.tableId() != null && !tableId.equals(inputs.tableId()))) {
      planned = plan(now);
    }
    CleanupPlan plan = planned.plan();
    Optional<String> warning =
        planned.loader().isWorthCaching(plan)
            ? planned.loader().saveCache(plan, tableId)
            : Optional.empty();
    Plans plans = planned.plans();
    CleanupReport report =
        plans.hasWork() ? carryOut(plans, tableId, now, deleter) : plans.preview();
    report = warning.map(report::withWarning).orElse(report);
    // Last, so that a full sweep which fails is followed by another.
    return planned
        .recordUpdate()
        .flatMap(update -> update.apply(table, tableId))
        .map(report::withWarning)
        .orElse(report);
  }

  private Planned plan(Instant now) {
    return reading(
        () -> {
          for (int attempt = 1; ; attempt++) {
            PlanInputs inputs =
                PlanInputs.take(table, settings, PlanInputs.Scope.COLLECTABLE, now, progress);
            try {
              return plan(inputs);
            } catch (RefusedException e) {
              // A staging manifest lasts only as long as its commit, whose version is then listed.
              if (!e.reason().equals(Table.MANIFEST_VANISHED)
                  || !inputs.history().hasStaging()
                  || attempt == READ_ATTEMPTS) {
                throw e;
              }
            }
          }
        });
  }

  private Planned plan(PlanInputs inputs) {
    QuarantinePin.check(inputs.retention().pins());
    ManifestLoader loader = new ManifestLoader(table, inputs, settings, progress);
    Optional<RoutinePlan> routine =
        inputs.isRoutine() ? RoutinePlan.of(table, loader, limits, progress) : Optional.empty();
    CleanupPlan plan = routine.map(RoutinePlan::plan).orElseGet(() -> planInFull(inputs, loader));
    inputs.metadataClaims().requireValid();
    return new Planned(
        withMemWal(plan),
        loader,
        routine.isPresent()
            ? routine.get().recordUpdate()
            : FullSweepRecordUpdate.afterFullSweep(plan, limits));
  }

  private CleanupPlan planInFull(PlanInputs inputs, ManifestLoader loader) {
    if (inputs.isRoutine()) {
      progress.report("listing", 0, 0);
      loader.continueWith(inputs.listedInFull(table));
    }
    CleanupPlan plan = loader.plan();
    requireWholeHeads(plan.inputs());
    return plan;
  }

  private Plans withMemWal(CleanupPlan plan) {
    return new Plans(
        plan,
        settings.collectsMemWal() ? MemWalPlan.read(table, plan, progress) : Optional.empty());
  }

  private static <T> T reading(Supplier<T> work) {
    try {
      return work.get();
    } catch (StoreException e) {
      throw unreadable(e);
    }
  }

  /**
   * The first request. A wrong address or key is a plain failure, and says nothing of the table.
   */
  private Instant estimateTime() {
    try {
      return table.estimateTime();
    } catch (StoreException e) {
      throw e.kind() == StoreException.Kind.FAILED ? unreadable(e) : e;
    }
  }

  private static RefusedException unreadable(StoreException failure) {
    return new RefusedException(
        "StoreUnreadable", "What the table needs is unknown. " + failure.getMessage(), failure);
  }

  /** If a head is broken, an older version may be the only good copy of the table. */
  private void requireWholeHeads(PlanInputs inputs) {
    FileUsage.Group heads =
        inputs.usage().group(inputs.heads().stream().map(Manifest::file).toList());
    List<TableFile> needed =
        IntStream.range(0, inputs.files().size())
            .filter(index -> inputs.usage().isNeeded(index, heads))
            .mapToObj(inputs.files()::get)
            .toList();
    // A base can lie anywhere in the table, and a name need fit no pattern.
    Optional<RefusedException> loss =
        firstLoss(inputs, needed)
            .flatMap(
                suspected ->
                    firstLoss(
                        inputs,
                        PlanInputs.list(table, inputs.history(), PlanInputs.Scope.EVERYTHING)));
    if (loss.isPresent()) {
      throw loss.get();
    }
  }

  private static Optional<RefusedException> firstLoss(PlanInputs inputs, List<TableFile> files) {
    FileLocator locator =
        new FileLocator(inputs.uri(), LazyLists.mapped(files, TableFile::object), inputs.history());
    for (Manifest head : inputs.heads()) {
      for (FileReference file : head.files()) {
        if (head.cannotBeReadWithout(file) && locator.isLost(head.file(), file)) {
          return Optional.of(
              new RefusedException(
                  "HeadIncomplete",
                  "The head, %s, needs %s, which is missing. Run `squire verify` to find the last whole version, and restore that."
                      .formatted(head.file().id(), file.path())));
        }
      }
    }
    return Optional.empty();
  }

  private CleanupReport carryOut(Plans plans, String tableId, Instant start, BulkDeleter deleter) {
    CleanupPlan plan = plans.table();
    String runId = table.environment().newId();
    FileSweeper sweeper = new FileSweeper(table, plan, tableId, runId, deleter, progress);
    List<ManifestFile> expired = plan.expired();
    Removal removal = null;
    if (settings.hasUndoWindow() && !expired.isEmpty()) {
      removal = Removal.of(runId, start, settings.undoWindow());
      expired = new ManifestCopier(table, plan, tableId, progress).copy(removal, start);
    }
    List<ManifestFile> removed =
        new VersionRemover(table, plan, tableId, runId, deleter, progress)
            .remove(expired, sweeper::record);
    List<ManifestFile> ended =
        new CopyRemover(table, tableId, deleter).remove(plan.ending(), sweeper::record);

    Instant now = ledger.now(tableId);
    RetentionState retention = RetentionState.read(table, now, plan.surviving());
    retention.removeStaleKeys(now, deleter);
    deleter.deleteAll(plan.abandonedReports());

    Optional<MemWalCollector> collector =
        plans
            .memWal()
            .map(memWal -> MemWalCollector.begin(table, memWal, tableId, deleter, progress));
    List<TableFile> swept = sweeper.sweep(retention.history());
    // Only now, since a file that leaves this record for the sweep's must not lose its wait.
    if (plan.changesOrphans()) {
      plan.inputs().orphans().store(plan.orphans(), now, table, tableId);
    }
    Optional<MemWalReport> collected = collector.map(MemWalCollector::finish);
    // A locked manifest is still listed, so the sweep has spared its files as it would a tag's.
    List<String> warnings = new ArrayList<>(plan.warnings());
    deleter.failUnlessOnlyLockedStayed().ifPresent(warnings::add);
    CleanupReport report =
        new CleanupReport(
            plan.verdicts(),
            removed,
            LazyLists.joined(CleanupReport.asFiles(ended), swept),
            sweeper.deferred(),
            List.copyOf(warnings),
            settings.hasUndoWindow(),
            WindowAccounting.after(plan, removed, removed.isEmpty() ? null : removal).orElse(null),
            null,
            plan.inputs().isRoutine());
    return collected.map(report::with).orElse(report);
  }
}

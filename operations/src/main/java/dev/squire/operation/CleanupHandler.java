package dev.squire.operation;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.Digests;
import dev.squire.RefusedException;
import dev.squire.api.CleanupRules;
import dev.squire.api.CleanupSpec;
import dev.squire.api.ConditionReason;
import dev.squire.api.CursorsSpec;
import dev.squire.api.LanceTable;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.api.RetentionPolicySpec;
import dev.squire.api.UsageStatus;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.cleanup.CleanupPrecheck;
import dev.squire.cleanup.FloorPolicy;
import dev.squire.cursor.CursorPolicy;
import dev.squire.lance.Table;
import dev.squire.report.CleanupResult;
import dev.squire.retention.KeepPolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Removes old versions, and the files that only they need. */
public final class CleanupHandler implements OperationHandler {
  /** Tags come and go unwatched, so no precheck holds for longer than this. */
  private static final Duration LONGEST_VALIDITY = Duration.ofDays(1);

  /**
   * All that a worker would apply. The policy must have the section.
   *
   * @param accepted the unknown parts of the format that the table's owner has accepted
   */
  public static CleanupPolicy rules(RetentionPolicySpec policy, Set<String> accepted) {
    CleanupSpec cleanup = requireNonNull(policy.cleanup());
    CleanupSpec.Keep keep = cleanup.keep();
    Duration within = PolicyFields.duration("cleanup.keep.within", keep.within());
    ZoneId zone = PolicyFields.timeZone(policy);
    KeepPolicy kept =
        new KeepPolicy(
            within, keep.last(), keep.hourly(), keep.daily(), keep.weekly(), keep.monthly(), zone);
    Duration orphanAge = PolicyFields.duration("cleanup.orphanAge", cleanup.orphanAge());
    Duration settle = PolicyFields.duration("cleanup.settle", cleanup.settle());
    Duration undoWindow =
        cleanup.undoWindow() == null
            ? Duration.ZERO
            : PolicyFields.duration("cleanup.undoWindow", cleanup.undoWindow());
    FloorPolicy floors = new FloorPolicy(cursors(policy).orElse(null), policy.promotion() != null);
    CleanupPolicy rules =
        PolicyFields.parse(
            "cleanup",
            () ->
                new CleanupPolicy(
                    kept,
                    orphanAge,
                    settle,
                    cleanup.allowUnsafe(),
                    accepted,
                    floors,
                    undoWindow,
                    /* endsUndoWindow= */ false,
                    cleanup.collectMemWal()));
    return cleanup.fullSweepInterval() == null
        ? rules
        : rules.withFullSweepInterval(
            PolicyFields.duration("cleanup.fullSweepInterval", cleanup.fullSweepInterval()));
  }

  public static Optional<CursorPolicy> cursors(RetentionPolicySpec policy) {
    CursorsSpec cursors = policy.cursors();
    if (cursors == null) {
      return Optional.empty();
    }
    Duration maxLag =
        cursors.maxLag() == null ? null : PolicyFields.duration("cursors.maxLag", cursors.maxLag());
    return Optional.of(
        PolicyFields.parse("cursors", () -> new CursorPolicy(cursors.prefix(), maxLag)));
  }

  @Override
  public void validate(RetentionPolicySpec policy) {
    cursors(policy);
    if (policy.cleanup() != null) {
      rules(policy, Set.of());
    }
  }

  @Override
  public boolean isDryRun(RetentionPolicySpec policy) {
    return policy.cleanup() != null && policy.cleanup().dryRun();
  }

  @Override
  public WorkerArguments arguments(OperationRequest request) {
    CleanupRules proposal = request.run().getSpec().proposal();
    if (proposal != null) {
      return comparison(proposal, request.policy());
    }
    CleanupRules rules = CleanupRules.of(request.requiredPolicy()).orElseThrow();
    CleanupSpec cleanup = rules.cleanup();
    return withRules(new WorkerArguments("cleanup"), "--", rules)
        .flag("--settle", cleanup.settle())
        .flag("--undo-window", cleanup.undoWindow())
        .flag("--full-sweep-interval", cleanup.fullSweepInterval())
        .toggle("--full-sweep", needsFullSweep(request))
        .flag("--max-requests-per-second", cleanup.maxRequestsPerSecond())
        .toggle("--allow-unsafe", cleanup.allowUnsafe())
        .toggle("--measure", unmeasured(request.table()).isPresent());
  }

  /** The table's usage, if the operator could not measure that itself. */
  private static Optional<UsageStatus> unmeasured(LanceTable table) {
    return Optional.ofNullable(table.getStatus().usage()).filter(usage -> usage.message() != null);
  }

  /**
   * Whether the run cannot be left to its worker's schedule: a person has asked for it in a
   * cluster, or the cause of a failure may show only in a listing, or the table's usage is waiting
   * for figures. A routine run measures nothing, so it would leave what it removes shown as
   * reclaimable.
   */
  private static boolean needsFullSweep(OperationRequest request) {
    LanceTable table = request.table();
    return (request.run().getMetadata().getName() != null
            && !request.run().hasOwnerReferenceFor(table))
        || table.getStatus().of(Operation.CLEANUP).failure() != null
        || unmeasured(table)
            .filter(usage -> !Objects.equals(usage.reclaimableBytes(), 0L))
            .isPresent();
  }

  /** A present policy that is dry, or that the proposal would first set going, removes nothing. */
  private static WorkerArguments comparison(
      CleanupRules proposal, @Nullable RetentionPolicySpec present) {
    WorkerArguments arguments =
        withRules(new WorkerArguments("compare"), "--", proposal)
            .flag("--max-requests-per-second", proposal.cleanup().maxRequestsPerSecond());
    return Optional.ofNullable(present)
        .flatMap(CleanupRules::of)
        .filter(
            rules ->
                !rules.cleanup().dryRun() && (rules.runsByItself() || !proposal.runsByItself()))
        .map(rules -> withRules(arguments, "--present=", rules))
        .orElse(arguments);
  }

  /** Adds the flags that decide what goes. */
  private static WorkerArguments withRules(
      WorkerArguments arguments, String prefix, CleanupRules rules) {
    CleanupSpec.Keep keep = rules.cleanup().keep();
    CursorsSpec cursors = rules.cursors();
    return arguments
        .flag(prefix + "keep-within", keep.within())
        .flag(prefix + "keep-last", keep.last())
        .flag(prefix + "keep-hourly", keep.hourly())
        .flag(prefix + "keep-daily", keep.daily())
        .flag(prefix + "keep-weekly", keep.weekly())
        .flag(prefix + "keep-monthly", keep.monthly())
        .flag(prefix + "time-zone", rules.timeZone())
        .flag(prefix + "orphan-age", rules.cleanup().orphanAge())
        .flag(prefix + "cursor-prefix", cursors == null ? null : cursors.prefix())
        .flag(prefix + "cursor-max-lag", cursors == null ? null : cursors.maxLag())
        .toggle(prefix + "collect-mem-wal", rules.cleanup().collectMemWal())
        .toggle(prefix + "keep-unpromoted", rules.promotion());
  }

  @Override
  public Precheck precheck(TableHead head, @Nullable RetentionPolicySpec policy) {
    Instant now = head.table().estimateTime();
    CleanupPolicy rules = rules(requireNonNull(policy), Set.of());
    CleanupPrecheck found;
    try {
      found = CleanupPrecheck.of(head.table(), head.manifest(), rules, now);
    } catch (RefusedException e) {
      return e.reason().equals(ConditionReason.INVALID_CURSOR.toString())
          ? new Precheck.Refusal(ConditionReason.REFUSED, e.getMessage())
          : head.work();
    }
    Optional<Duration> validFor =
        found
            .nextExpiry()
            .map(next -> Duration.between(now, next))
            .filter(wait -> wait.compareTo(LONGEST_VALIDITY) < 0)
            .or(() -> Optional.of(LONGEST_VALIDITY));
    return found.pendingWork().isEmpty()
        ? new Precheck.NoWork("Nothing to remove.", validFor)
        : new Precheck.HasWork(Digests.hex(String.join("\n", found.pendingWork()), 16), validFor);
  }

  @Override
  public Optional<Precheck.Conclusive> precheckRun(
      OperationRequest request, Table table, Instant now) {
    TableHead head = TableHead.read(table);
    return head.precheck(Operation.CLEANUP, request.policy())
        .conclusion()
        .filter(end -> !(end instanceof Precheck.NoWork && needsFullCleanup(request, head, now)));
  }

  /** The precheck's listings show neither orphans nor whether the cause of a failure has gone. */
  private static boolean needsFullCleanup(OperationRequest request, TableHead head, Instant now) {
    LanceTable table = request.table();
    OperationStatus past = table.getStatus().of(Operation.CLEANUP);
    CleanupPolicy rules = rules(request.requiredPolicy(), Set.of());
    if (past.failure() != null) {
      return true;
    }
    if (request.run().hasOwnerReferenceFor(table)
        && !isFirstOfPeriod(
            past.lastSuccessTime(), now, rules.fullSweepInterval(), table.getMetadata().getUid())) {
      return false;
    }
    head.manifest().requireUnderstood(Set.copyOf(table.getSpec().acceptUnclassified()));
    Instant storeTime = head.table().estimateTime();
    return !CleanupPrecheck.rulesOutOrphans(
        head.table(), head.versions().size(), head.manifest(), rules.orphanAge(), storeTime);
  }

  /**
   * The first cleanup of each {@code fullSweepInterval} gets a worker that can look for orphans.
   * The intervals of different tables begin at different times.
   */
  static boolean isFirstOfPeriod(
      @Nullable Instant lastSuccess, Instant now, Duration interval, String tableUid) {
    long period = interval.toSeconds();
    long offset = Integer.toUnsignedLong(tableUid.hashCode());
    return lastSuccess == null
        || period == 0
        || (lastSuccess.getEpochSecond() + offset) / period
            != (now.getEpochSecond() + offset) / period;
  }

  @Override
  public Optional<ObjectNode> idleResult() {
    return Optional.of(CleanupResult.nothingDone());
  }
}

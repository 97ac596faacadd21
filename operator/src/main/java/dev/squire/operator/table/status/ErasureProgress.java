package dev.squire.operator.table.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.Failure;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.erasure.ErasurePolicy;
import dev.squire.operator.kube.Conditions;
import dev.squire.report.ErasureResult;
import dev.squire.report.OperationResult;
import dev.squire.time.Durations;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far a table's erasure has come, by the word of its workers. */
record ErasureProgress(LanceTableStatus before, @Nullable Instant erasedThrough) {
  /** The newest worker counts, even if it has proven less than one before it. */
  static ErasureProgress of(LanceTableStatus before, List<MaintenanceRun> runs) {
    Instant counted = requireNonNullElse(before.of(Operation.ERASURE).lastRunTime(), Instant.EPOCH);
    Optional<ErasureResult> newest =
        runs.stream()
            .filter(
                run ->
                    run.getSpec().operation() == Operation.ERASURE && !run.getSpec().wantsDryRun())
            .map(MaintenanceRun::getStatus)
            .filter(
                status ->
                    status.finished() && !requireNonNull(status.completionTime()).isBefore(counted))
            .sorted(Comparator.comparing(status -> requireNonNull(status.completionTime())))
            .flatMap(status -> OperationResult.read(status.result(), ErasureResult.class).stream())
            .filter(result -> result.startedAt() != null)
            .reduce((older, newer) -> newer);
    return new ErasureProgress(
        before,
        newest.isEmpty()
            ? before.erasedThrough()
            : newest.map(ErasureResult::erasedThrough).map(Instant::parse).orElse(null));
  }

  Condition condition(Conditions make, ErasurePolicy policy, OperationStatus runs, Instant now) {
    Failure failure = runs.failure();
    if (failure != null && ErasureResult.INCOMPLETE.equals(failure.workerReason())) {
      return make.of(
          Condition.ERASURE_ON_TIME, false, ConditionReason.ERASURE_BLOCKED, failure.message());
    }
    String deadline = Durations.format(requireNonNull(policy.within()));
    if (lateAt(policy).filter(now::isAfter).isPresent()) {
      return make.of(
          Condition.ERASURE_ON_TIME,
          false,
          ConditionReason.ERASURE_LATE,
          "Erasure is behind, and may miss its deadline of %s. %s"
              .formatted(
                  deadline,
                  failure == null
                      ? "See that its runs start, and that nothing is suspended."
                      : failure.message()));
    }
    return erasedThrough == null
        ? make.of(
            Condition.ERASURE_ON_TIME,
            Condition.UNKNOWN,
            ConditionReason.PENDING.toString(),
            "The first erasure has yet to end.")
        : make.of(
            Condition.ERASURE_ON_TIME,
            true,
            ConditionReason.ON_TIME,
            "Nothing is known to keep deleted rows for longer than %s.".formatted(deadline));
  }

  /**
   * When erasure is late, unless a worker comes first. Empty until the status has its condition.
   */
  Optional<Instant> lateAt(ErasurePolicy policy) {
    if (erasedThrough != null) {
      return Optional.of(erasedThrough.plus(policy.gathering()).plus(policy.roundLimit()));
    }
    return before
        .condition(Condition.ERASURE_ON_TIME)
        .map(
            old ->
                old.hasReason(ConditionReason.ERASURE_LATE)
                    ? Instant.EPOCH
                    : old.lastTransitionTime().plus(policy.roundLimit()));
  }
}

package dev.squire.operator.table.schedule;

import static java.util.Objects.requireNonNull;

import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.OperationStatus;
import dev.squire.api.Trigger;
import dev.squire.operator.config.Settings;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.EventRecorder;
import dev.squire.operator.kube.Requeue;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.schedule.Schedule;
import dev.squire.operator.schedule.SchedulePosition;
import dev.squire.operator.table.observe.HeadSummary;
import dev.squire.operator.table.observe.TableAssessment;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the runs that a schedule or a threshold calls for, and deletes old ones. */
@Singleton
public final class RunScheduler {
  private static final int HISTORY_LIMIT_WITHOUT_POLICY = 3;

  /**
   * @param nextDue when something next falls due, if the table stays as it is
   */
  public record Result(OperationStatus status, Optional<Instant> nextDue) {
    static Result of(OperationStatus status, Instant... alsoAt) {
      return new Result(
          status,
          Stream.concat(Stream.ofNullable(status.nextRunTime()), Stream.of(alsoAt))
              .min(Comparator.naturalOrder()));
    }
  }

  private final ApiServer api;
  private final Watches watches;
  private final StartTimes startTimes = new StartTimes();
  private final EventRecorder events;
  private final String workerImage;
  private final Duration observeInterval;

  public RunScheduler(ApiServer api, Watches watches, EventRecorder events, Settings settings) {
    this.watches = watches;
    this.api = api;
    this.events = events;
    this.workerImage = settings.workerImage();
    this.observeInterval = settings.observeInterval();
  }

  /** Makes the operation's run if one is due, and returns the status that records it. */
  public Result advance(
      RunHistory history, TableAssessment assessment, PrecheckCache prechecks, Instant now) {
    LanceTable table = history.table();
    Policy policy = assessment.policy();
    boolean mayStart = !assessment.isHalted() && !history.hasOwnRunUnderWay();
    OperationStatus stored = table.getStatus().of(history.operation());
    OperationStatus status = history.status();
    Instant fellDue = history.unrecordedTrigger().map(Trigger::time).orElse(null);
    Schedule schedule = policy == null ? null : policy.schedule(history.operation()).orElse(null);
    if (policy != null && schedule != null) {
      SchedulePosition position = SchedulePosition.resume(schedule, stored, now);
      Optional<Instant> due = position.due(now);
      fellDue = due.orElse(fellDue);
      Instant next = position.next();
      if (due.isPresent() && mayStart) {
        mayStart = false;
        next = startTime(table, policy, schedule, due.get(), now);
        if (!next.isAfter(now) && create(table, history.runFor(due.get()))) {
          position = position.past(due.get());
          next = position.next();
        }
      }
      status =
          status.scheduled(
              schedule.toString(), position.through(), assessment.isHalted() ? null : next);
    }
    if (policy != null
        && !assessment.isSuspended()
        && Overdue.canArise(history.operation(), policy)) {
      status = status.withDueSince(Overdue.since(stored, status.lastSuccessTime(), fellDue, now));
    }
    return mayStart
        ? checkThresholds(history, assessment, prechecks, status, now)
        : Result.of(status);
  }

  private Instant startTime(
      LanceTable table, Policy policy, Schedule schedule, Instant slot, Instant now) {
    Supplier<List<LanceTable>> governed =
        () ->
            Optional.ofNullable(table.getSpec().policyRef())
                .flatMap(ref -> watches.policiesBeside(table).apply(ref.name()))
                .map(watches::tablesUnder)
                .orElse(List.of());
    return startTimes.of(table, policy.revision(), governed, schedule, slot, now);
  }

  private Result checkThresholds(
      RunHistory history,
      TableAssessment assessment,
      PrecheckCache prechecks,
      OperationStatus status,
      Instant now) {
    HeadSummary head = requireNonNull(assessment.snapshot()).head();
    ThresholdTrigger reached =
        ThresholdTrigger.of(
                history.operation(), history.table(), assessment.policy(), head, workerImage)
            .orElse(null);
    if (reached == null) {
      return Result.of(status);
    }
    // The next run's name follows from the stored status, so that must first catch up.
    Instant notBefore =
        history.unrecordedTrigger().isPresent()
            ? now.plus(Requeue.SOON)
            : reached.notBefore(status);
    if (notBefore.isAfter(now)) {
      return Result.of(status, notBefore);
    }
    Optional<String> work =
        prechecks
            .work(history.operation(), assessment)
            .filter(found -> reached.isWorthARun(found, status));
    if (work.isEmpty()) {
      // An erasure falls due and versions expire with time, also while nobody looks at the table.
      return prechecks
          .validFor(history.operation())
          .map(left -> Result.of(status, now.plus(Collections.max(List.of(left, observeInterval)))))
          .orElse(Result.of(status));
    }
    create(
        history.table(),
        history.runFor(reached.trigger(history.nextTriggeredName(), work.get(), status, now)));
    // It is recorded once the cache shows the run, so no later pass can overlook that run.
    return Result.of(status, now.plus(Requeue.POLL));
  }

  /** A refusal, as by a quota, leaves the slot due and must not stop the table's status. */
  private boolean create(LanceTable table, MaintenanceRun run) {
    // A stale copy could show a slot as due whose run has come and gone.
    String version = table.getMetadata().getResourceVersion();
    if (api.reread(LanceTable.class, table)
        .filter(current -> current.getMetadata().getResourceVersion().equals(version))
        .isEmpty()) {
      return false;
    }
    try {
      api.createIfAbsent(run);
      return true;
    } catch (KubernetesClientException e) {
      events.warn(
          table,
          ConditionReason.NOT_STARTED,
          "Could not make the MaintenanceRun that is due. " + ApiServer.refusal(e));
      return false;
    }
  }

  public void prune(RunHistory history, @Nullable Policy policy) {
    if (policy != null || history.table().getSpec().policyRef() == null) {
      int limit = policy == null ? HISTORY_LIMIT_WITHOUT_POLICY : policy.spec().historyLimit();
      for (MaintenanceRun run : history.surplus(limit)) {
        api.delete(
            MaintenanceRun.class, run.getMetadata().getNamespace(), run.getMetadata().getName());
      }
    }
  }
}

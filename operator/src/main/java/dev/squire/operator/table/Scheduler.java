package dev.squire.operator.table;

import static java.util.Objects.requireNonNull;

import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.OperationStatus;
import dev.squire.api.Reason;
import dev.squire.api.Trigger;
import dev.squire.operator.Settings;
import dev.squire.operator.kube.Events;
import dev.squire.operator.kube.Pace;
import dev.squire.operator.kube.Patches;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.schedule.Position;
import dev.squire.operator.schedule.Schedule;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;

/** Makes the runs that a schedule or a table's state calls for, and deletes old ones. */
@Singleton
final class Scheduler {
  private static final int HISTORY_LIMIT_WITHOUT_POLICY = 3;

  /**
   * @param lookAgain when something next falls due, if the table stays as it is
   */
  record Turn(OperationStatus status, Optional<Instant> lookAgain) {}

  private final KubernetesClient client;
  private final Events events;
  private final Forecasts forecasts;
  private final String workerImage;

  Scheduler(KubernetesClient client, Events events, Forecasts forecasts, Settings settings) {
    this.client = client;
    this.events = events;
    this.forecasts = forecasts;
    this.workerImage = settings.workerImage();
  }

  /** Makes the operation's run if one is due, and returns the status that records it. */
  Turn advance(RunHistory history, Assessment assessment, Instant now) {
    LanceTable table = history.table();
    Policy policy = assessment.policy();
    boolean halted = assessment.halts(table);
    boolean free = !halted && !history.hasOwnRunUnderWay();
    OperationStatus stored = table.getStatus().of(history.operation());
    OperationStatus status = history.status();
    Instant fellDue = history.unrecordedTrigger().map(Trigger::time).orElse(null);

    Schedule schedule = policy == null ? null : policy.schedule(history.operation()).orElse(null);
    if (schedule != null) {
      Position position = Position.resume(schedule, stored, now);
      Optional<Instant> due = position.due(now);
      fellDue = due.orElse(fellDue);
      if (due.isPresent() && free) {
        free = false;
        if (isCurrent(table) && make(table, history.runFor(due.get()))) {
          position = position.past(due.get());
        }
      }
      status =
          status.scheduled(
              schedule.toString(), position.through(), halted ? null : position.next());
    }
    if (policy != null
        && !assessment.suspends(table)
        && Arrears.canArise(history.operation(), policy)) {
      status = status.withDueSince(Arrears.since(stored, status.lastSuccessTime(), fellDue, now));
    }
    return free ? answerCall(history, assessment, status, now) : onSchedule(status);
  }

  private Turn answerCall(
      RunHistory history, Assessment assessment, OperationStatus status, Instant now) {
    LanceTable table = history.table();
    Sighting seen = requireNonNull(assessment.sighting());
    Call call =
        Call.of(history.operation(), table, assessment.policy(), seen.head(), workerImage)
            .orElse(null);
    if (call == null) {
      return onSchedule(status);
    }
    // The next run's name follows from the stored status, so that must first catch up.
    Instant notBefore =
        history.unrecordedTrigger().isPresent() ? now.plus(Pace.SOON) : call.notBefore(status);
    if (notBefore.isAfter(now)) {
      return until(status, notBefore);
    }
    Optional<String> work =
        forecasts
            .work(table, history.operation(), assessment)
            .filter(found -> call.isWorthARun(found, status));
    if (work.isEmpty()) {
      return onSchedule(status);
    }
    Trigger trigger = call.trigger(history.nextTriggeredName(), work.get(), status, now);
    if (isCurrent(table)) {
      make(table, history.runFor(trigger));
    }
    // It is recorded once the cache shows the run, so no later pass can overlook that run.
    return until(status, now.plus(Pace.UNTIL_MENDED));
  }

  private static Turn onSchedule(OperationStatus status) {
    return new Turn(status, Optional.ofNullable(status.nextRunTime()));
  }

  private static Turn until(OperationStatus status, Instant time) {
    Instant slot = status.nextRunTime();
    return new Turn(status, Optional.of(slot != null && slot.isBefore(time) ? slot : time));
  }

  /** A refusal, as by a quota, leaves the slot due and must not stop the table's status. */
  private boolean make(LanceTable table, MaintenanceRun run) {
    try {
      Patches.createIfAbsent(client, run);
      return true;
    } catch (KubernetesClientException e) {
      events.warn(
          table,
          Reason.NOT_STARTED,
          "Could not make the MaintenanceRun that is due. " + Patches.refusal(e));
      return false;
    }
  }

  void prune(RunHistory history, Assessment assessment) {
    Policy policy = assessment.policy();
    if (policy != null || history.table().getSpec().policyRef() == null) {
      history
          .surplus(policy == null ? HISTORY_LIMIT_WITHOUT_POLICY : policy.spec().historyLimit())
          .forEach(run -> client.resource(run).delete());
    }
  }

  /** A stale copy could show a slot as due whose run has come and gone. */
  private boolean isCurrent(LanceTable table) {
    LanceTable live = client.resource(table).get();
    return live != null
        && live.getMetadata().getResourceVersion().equals(table.getMetadata().getResourceVersion());
  }
}

package dev.squire.operator.table;

import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.OperationStatus;
import dev.squire.api.Reason;
import dev.squire.operator.kube.Events;
import dev.squire.operator.kube.Patches;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.schedule.Position;
import dev.squire.operator.schedule.Schedule;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Optional;

/** Makes the runs that have fallen due, and deletes old ones. */
@Singleton
final class Scheduler {
  private final KubernetesClient client;
  private final Events events;

  Scheduler(KubernetesClient client, Events events) {
    this.client = client;
    this.events = events;
  }

  /** Makes the operation's run if one is due, and returns the status that records it. */
  OperationStatus advance(RunHistory history, Assessment assessment, Instant now) {
    LanceTable table = history.table();
    Policy policy = assessment.policy();
    Schedule schedule = policy == null ? null : policy.schedule(history.operation()).orElse(null);
    if (policy == null || schedule == null) {
      return history.status(null, false);
    }
    boolean halted =
        table.getSpec().suspend() || policy.spec().suspend() || assessment.problem() != null;
    Position position = Position.resume(schedule, table.getStatus().of(history.operation()), now);
    Optional<Instant> due = position.due(now);
    if (due.isPresent()
        && !halted
        && !history.hasScheduledRunUnderWay()
        && isCurrent(table)
        && make(table, history.runFor(due.get()))) {
      position = position.past(due.get());
    }
    return history.status(position, halted);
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

  void prune(RunHistory history, Policy policy) {
    history.surplus(policy.spec().historyLimit()).forEach(run -> client.resource(run).delete());
  }

  /** A stale copy could show a slot as due whose run has come and gone. */
  private boolean isCurrent(LanceTable table) {
    LanceTable live = client.resource(table).get();
    return live != null
        && live.getMetadata().getResourceVersion().equals(table.getMetadata().getResourceVersion());
  }
}

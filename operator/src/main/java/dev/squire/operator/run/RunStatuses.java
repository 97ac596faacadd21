package dev.squire.operator.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.api.Condition;
import dev.squire.api.Failure;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunStatus;
import dev.squire.api.MaintenanceRunStatus.Attempt;
import dev.squire.api.Reason;
import dev.squire.operator.kube.Conditions;
import dev.squire.operator.worker.WorkerState;
import dev.squire.run.RunReport;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps of a run's life, each as the status that follows it. */
record RunStatuses(MaintenanceRun run, Instant now) {
  static final int MAX_ATTEMPTS = 3;

  /** Time for a cluster to grow a node, or a registry to recover. */
  static final Duration START_PATIENCE = Duration.ofMinutes(5);

  private static final Duration FIRST_BACKOFF = Duration.ofSeconds(10);
  private static final ObjectMapper JSON = new ObjectMapper();

  RunStatuses {
    now = now.truncatedTo(ChronoUnit.MILLIS);
  }

  /** When the next attempt may start: at once for the first, then after 10 and 40 seconds. */
  Instant notBefore() {
    MaintenanceRunStatus status = run.getStatus();
    return status.attempt() == null || status.failure() == null
        ? now
        : status
            .failure()
            .time()
            .plus(FIRST_BACKOFF.multipliedBy(1L << (2 * (status.attempt().number() - 1))));
  }

  MaintenanceRunStatus waiting(Reason reason, String message) {
    return unfinished(before().attempt(), null, before().failure(), reason, message);
  }

  MaintenanceRunStatus started(Order order) {
    int number = before().attempt() == null ? 1 : before().attempt().number() + 1;
    return running(new Attempt(number, now, now.plus(order.timeout()), order.dryRun(), true), null);
  }

  /**
   * The status after a look at the active attempt's worker, and at the report that it left in the
   * table.
   */
  MaintenanceRunStatus observed(Attempt attempt, WorkerState worker, Optional<RunReport> stored) {
    if (worker instanceof WorkerState.Reported reported) {
      return ended(attempt, reported.report());
    }
    if (worker instanceof WorkerState.Died died) {
      // The work may have been done before the worker, or all trace of it, was lost.
      return stored
          .filter(report -> report.state() != RunReport.State.RUNNING)
          .map(report -> ended(attempt, report))
          .orElseGet(() -> died(attempt, died.reason(), died.message()));
    }
    if (worker instanceof WorkerState.Stuck stuck) {
      boolean givenUp =
          now.isAfter(attempt.startTime().plus(START_PATIENCE)) || now.isAfter(attempt.deadline());
      return givenUp ? died(attempt, stuck.reason(), stuck.message()) : stuck(attempt, stuck);
    }
    if (now.isAfter(attempt.deadline())) {
      WorkerState.Died late = WorkerState.timedOut();
      return died(attempt, late.reason(), late.message());
    }
    return running(attempt, stored.map(RunReport::message).orElse(before().progress()));
  }

  private MaintenanceRunStatus running(Attempt attempt, @Nullable String progress) {
    String which =
        attempt.number() == 1
            ? ""
            : " This is attempt %d of %d.".formatted(attempt.number(), MAX_ATTEMPTS);
    return unfinished(
        attempt,
        progress,
        before().failure(),
        Reason.RUNNING,
        "The worker has been launched." + which);
  }

  private MaintenanceRunStatus stuck(Attempt attempt, WorkerState.Stuck stuck) {
    // Kubernetes rewords the cause at each of its own retries, which is no news.
    Failure known = before().failure();
    Failure failure =
        known != null
                && known.reason().equals(stuck.reason().toString())
                && known.time().isAfter(attempt.startTime())
            ? known
            : failure(stuck.reason(), stuck.message());
    return unfinished(attempt, null, failure, stuck.reason(), failure.message());
  }

  /** A worker that died is tried again. One that reported a failure has done its own retrying. */
  private MaintenanceRunStatus died(Attempt attempt, Reason reason, String message) {
    if (attempt.number() >= MAX_ATTEMPTS) {
      return finished(attempt, null, reason, message);
    }
    return unfinished(
        attempt.ended(),
        null,
        failure(reason, message),
        reason,
        "%s Attempt %d of %d follows.".formatted(message, attempt.number() + 1, MAX_ATTEMPTS));
  }

  private MaintenanceRunStatus ended(Attempt attempt, RunReport report) {
    Reason reason =
        switch (report.state()) {
          case SUCCEEDED -> Reason.COMPLETED;
          case REFUSED -> Reason.REFUSED;
          case FAILED, RUNNING -> Reason.FAILED;
        };
    return finished(attempt, result(report), reason, report.message());
  }

  private MaintenanceRunStatus finished(
      Attempt attempt, @Nullable ObjectNode result, Reason reason, String message) {
    boolean succeeded = reason == Reason.COMPLETED;
    Condition condition =
        new Conditions(run, now).of(Condition.SUCCEEDED, succeeded, reason, message);
    return new MaintenanceRunStatus(
        run.getMetadata().getGeneration(),
        attempt.ended(),
        before().startTime(),
        now,
        null,
        result,
        succeeded ? null : failure(reason, message),
        List.of(condition));
  }

  private MaintenanceRunStatus unfinished(
      @Nullable Attempt attempt,
      @Nullable String progress,
      @Nullable Failure failure,
      Reason reason,
      String message) {
    Condition condition =
        new Conditions(run, now)
            .of(Condition.SUCCEEDED, Condition.UNKNOWN, reason.toString(), message);
    Instant startTime =
        before().startTime() == null && attempt != null
            ? attempt.startTime()
            : before().startTime();
    return new MaintenanceRunStatus(
        run.getMetadata().getGeneration(),
        attempt,
        startTime,
        null,
        progress,
        null,
        failure,
        List.of(condition));
  }

  private Failure failure(Reason reason, String message) {
    return new Failure(reason.toString(), Conditions.bounded(message), now);
  }

  private MaintenanceRunStatus before() {
    return run.getStatus();
  }

  private static @Nullable ObjectNode result(RunReport report) {
    try {
      return report.result() == null ? null : JSON.readValue(report.result(), ObjectNode.class);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("A RunReport's result is always a JSON object", e);
    }
  }
}

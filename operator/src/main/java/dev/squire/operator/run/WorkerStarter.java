package dev.squire.operator.run;

import dev.squire.Digests;
import dev.squire.Time;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunStatus;
import dev.squire.api.MaintenanceRunStatus.Stage;
import dev.squire.json.Json;
import dev.squire.json.JsonText;
import dev.squire.operation.Precheck;
import dev.squire.operator.config.Settings;
import dev.squire.operator.database.KeepingDatabase;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.StatusWriter;
import dev.squire.operator.storage.OpenTable;
import dev.squire.operator.storage.WorkerVariables;
import dev.squire.operator.table.state.TableStates;
import dev.squire.operator.worker.Launch;
import dev.squire.operator.worker.WorkerInvocation;
import dev.squire.operator.worker.WorkerState;
import dev.squire.operator.worker.Workers;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Starts workers. An attempt is always recorded before its launch, so that no crash can lead to two
 * workers for one attempt.
 */
@Singleton
public final class WorkerStarter {
  private final Workers workers;
  private final WorkerBudgets budgets;
  private final TableStates tables;
  private final ApiServer api;
  private final StatusWriter statuses;
  private final WorkerVariables variables;
  private final boolean jsonLogs;
  private final Time time;

  public WorkerStarter(
      Workers workers,
      WorkerBudgets budgets,
      TableStates tables,
      ApiServer api,
      StatusWriter statuses,
      Settings settings,
      Time time) {
    this.workers = workers;
    this.budgets = budgets;
    this.tables = tables;
    this.api = api;
    this.statuses = statuses;
    this.variables = new WorkerVariables(settings.allowedWorkerEnv().orElse(List.of()));
    this.jsonLogs = settings.jsonLogs();
    this.time = time;
  }

  /**
   * Empty if the precheck has shown that the run needs no worker, and has ended it. That is asked
   * only now, since the run ahead in the queue may have done this one's work, or made some.
   *
   * @throws Problem naming what the run must wait for
   */
  Optional<PlannedRun> plan(MaintenanceRun run, boolean precheck) {
    RunSettings settings = RunSettings.read(run, api);
    OpenTable open = tables.of(settings.table()).connection().openPaced(settings.table());
    Optional<Precheck.Conclusive> conclusion =
        precheck ? RunPrecheck.of(settings, open.table(), time.now()) : Optional.empty();
    if (conclusion.isEmpty()) {
      variables.requireAllowed(settings.worker());
      if (run.getSpec().section().isPresent()) {
        KeepingDatabase.read(settings.table(), api)
            .ifPresent(database -> database.requireRegistered(open.table().store()));
      }
      return Optional.of(new PlannedRun(settings, open.access()));
    }
    statuses.write(run, status(run).endedWithoutWorker(conclusion.get()));
    return Optional.empty();
  }

  /** Begins an attempt with a worker of its own. */
  void start(PlannedRun planned) {
    RunSettings settings = planned.settings();
    Stage first = settings.workers() > 1 && workers.canShard() ? Stage.PLAN : null;
    statuses.write(
        settings.run(),
        status(settings.run()).started(first, settings.timeout(), settings.dryRun()));
    launch(planned, 1);
  }

  /** Begins an attempt of each run in one worker, which does those of a table in this order. */
  void startTogether(List<PlannedRun> planned) {
    if (planned.size() < 2) {
      planned.forEach(this::start);
      return;
    }
    MaintenanceRun first = planned.get(0).settings().run();
    String name =
        "squire-worker-"
            + Digests.hex(
                first.getMetadata().getUid() + first.getMetadata().getResourceVersion(), 10);
    List<PlannedRun> recorded = recordAttempts(planned, name);
    if (recorded.isEmpty()) {
      return;
    }
    List<String> arguments = new ArrayList<>(List.of("batch", "--run-id=" + name));
    recorded.forEach(run -> arguments.add(JsonText.compact(Json.value(arguments(run, 1)))));
    launch(recorded, arguments, 1);
  }

  /** For a run whose active attempt, or the next stage of it, has just been recorded. */
  void launch(PlannedRun planned, int shards) {
    launch(List.of(planned), arguments(planned, shards), shards);
  }

  /** Leaves out a run that has changed meanwhile, and the later ones of its table. */
  private List<PlannedRun> recordAttempts(List<PlannedRun> planned, String worker) {
    List<PlannedRun> recorded = new ArrayList<>();
    for (int index = 0; index < planned.size(); index++) {
      PlannedRun next = planned.get(index);
      List<PlannedRun> ahead =
          planned.subList(0, index).stream()
              .filter(earlier -> earlier.access().equals(next.access()))
              .toList();
      RunSettings settings = next.settings();
      Duration timeout = settings.timeout().multipliedBy(ahead.size() + 1);
      MaintenanceRunStatus.SharedWorker shared =
          new MaintenanceRunStatus.SharedWorker(worker, settings.digest());
      if (recorded.containsAll(ahead)
          && statuses.writeIfUnchanged(
              settings.run(),
              status(settings.run()).startedIn(shared, timeout, settings.dryRun()))) {
        recorded.add(next);
      }
    }
    return recorded;
  }

  private List<String> arguments(PlannedRun planned, int shards) {
    RunSettings settings = planned.settings();
    return settings.arguments(Launch.active(settings.run()), planned.access(), shards, jsonLogs);
  }

  private void launch(List<PlannedRun> planned, List<String> arguments, int shards) {
    List<Launch> launches =
        planned.stream().map(run -> Launch.active(run.settings().run())).toList();
    PlannedRun first = planned.get(0);
    double perSecond = budgets.join(launches, first.access());
    try {
      workers.start(
          launches,
          new WorkerInvocation(
              arguments,
              shards,
              planned.stream().map(PlannedRun::access).toList(),
              first.settings().worker(),
              perSecond / shards));
    } catch (Problem refused) {
      WorkerState died = new WorkerState.Died(refused.reason(), refused.getMessage());
      for (Launch launch : launches) {
        statuses.write(
            launch.run(), status(launch.run()).observed(launch.attempt(), died, Optional.empty()));
      }
    }
  }

  private RunStatusFactory status(MaintenanceRun run) {
    return new RunStatusFactory(run, time.now());
  }
}

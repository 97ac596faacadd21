package dev.squire.operator.table;

import static java.util.Objects.requireNonNull;

import dev.squire.Time;
import dev.squire.api.Api;
import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.UsageStatus;
import dev.squire.operator.kube.AbstractReconciler;
import dev.squire.operator.kube.BackgroundTasks;
import dev.squire.operator.kube.ConcurrencyLimit;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.Requeue;
import dev.squire.operator.kube.ResourceNames;
import dev.squire.operator.kube.StatusWriter;
import dev.squire.operator.kube.TableRefs;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.lease.pins.PinListing;
import dev.squire.operator.metrics.TableSeries;
import dev.squire.operator.table.clone.CloneSourcePinner;
import dev.squire.operator.table.observe.DuplicateTables;
import dev.squire.operator.table.observe.RelatedResources;
import dev.squire.operator.table.observe.TableAssessment;
import dev.squire.operator.table.observe.TableObserver;
import dev.squire.operator.table.schedule.RunHistory;
import dev.squire.operator.table.schedule.RunScheduler;
import dev.squire.operator.table.state.TableState;
import dev.squire.operator.table.state.TableStates;
import dev.squire.operator.table.status.TableStatusFactory;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.IndexerResourceCache;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Observes a LanceTable, makes its runs as they fall due, and removes its pins before it goes. */
@Singleton
@ControllerConfiguration(name = "lancetable", finalizerName = Api.PINS_FINALIZER)
public class TableReconciler extends AbstractReconciler<LanceTable> implements Cleaner<LanceTable> {
  private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(2);

  private final TableStates states;
  private final RunScheduler scheduler;
  private final TableFinalizer finalizer;
  private final StatusWriter statuses;
  private final BackgroundTasks background;
  private final Time time;

  public TableReconciler(
      Watches watches,
      TableStates states,
      RunScheduler scheduler,
      TableFinalizer finalizer,
      StatusWriter statuses,
      BackgroundTasks background,
      Time time) {
    super(LanceTable.class, watches);
    this.states = states;
    this.scheduler = scheduler;
    this.finalizer = finalizer;
    this.statuses = statuses;
    this.background = background;
    this.time = time;
  }

  @Override
  protected void prepare(IndexerResourceCache<LanceTable> cache) {
    Watches.indexByPolicy(cache);
    cache.addIndexer(DuplicateTables.BY_LOCATION, DuplicateTables::keys);
    cache.addIndexer(DuplicateTables.BY_SPELLING, DuplicateTables::spelledKeys);
    Watches.indexByDatabase(cache);
    watch.reconcileOnChange(watch, DuplicateTables::keys, this::duplicatesOf);
    watch.reconcileOnChange(
        watches.of(RetentionPolicy.class),
        RetentionPolicy::getSpec,
        policy -> Watches.ids(watches.tablesUnder(policy)));
    watch.reconcileOnChange(
        watches.of(ReaderLease.class),
        lease -> lease.getStatus().pin(),
        lease -> Set.of(TableRefs.of(lease)));
    watch.reconcileOnChange(
        watches.of(MaintenanceRun.class),
        run ->
            Arrays.asList(
                run.getStatus().completionTime(),
                run.getStatus().failure(),
                run.getStatus().activeAttempt().isPresent()),
        run -> Set.of(TableRefs.of(run)));
  }

  private Set<ResourceID> duplicatesOf(LanceTable table) {
    return Watches.ids(
        DuplicateTables.keys(table).stream()
            .flatMap(key -> watch.byIndex(DuplicateTables.BY_LOCATION, key).stream())
            .filter(other -> !ResourceNames.isSame(other, table))
            .toList());
  }

  @Override
  protected ConcurrencyLimit.Group group(LanceTable table) {
    return new ConcurrencyLimit.Group(ConcurrencyLimit.WorkKind.TABLE, states.bucket(table));
  }

  @Override
  protected Optional<Duration> reconcile(LanceTable table) {
    TableState state = states.of(table);
    RelatedResources related = new RelatedResources(table, watches);
    // Before the observation, which must show what each run has done, and each lease's pin.
    List<MaintenanceRun> runs = related.runs();
    List<ReaderLease> leases = related.leases();
    TableObserver.PinListener maintainPins =
        (listing, interval) -> maintainPins(table, state, listing, leases, interval);
    TableAssessment assessment =
        TableAssessment.of(
            related,
            policy -> state.observer().observe(related, policy, state.connection(), maintainPins));
    // A look that fails lists no pins, and the table may have been dropped with them.
    if (assessment.snapshot() == null && state.pinMonitor().shortenValidity()) {
      leases.forEach(this::reconcileSoon);
    }
    Optional<CloneSourcePinner.PinResult> sourcePins =
        Optional.ofNullable(assessment.snapshot())
            .flatMap(snapshot -> state.cloneSources().pin(related, snapshot.head().cloneSources()));

    Instant now = time.now();
    // In order, so that a run finds those that it must follow already there.
    List<RunHistory> histories =
        Operation.ORDER.stream().map(operation -> RunHistory.of(table, operation, runs)).toList();
    Map<Operation, OperationStatus> operations = new EnumMap<>(Operation.class);
    List<Instant> dueTimes = new ArrayList<>();
    for (RunHistory history : histories) {
      RunScheduler.Result result = scheduler.advance(history, assessment, state.prechecks(), now);
      operations.put(history.operation(), result.status());
      result.nextDue().ifPresent(dueTimes::add);
    }
    Instant lastCleanup = requireNonNull(operations.get(Operation.CLEANUP)).lastRunTime();
    UsageStatus usage = state.usage().latest(related, assessment, lastCleanup);

    TableStatusFactory status = new TableStatusFactory(related, assessment, now);
    publish(
        related,
        assessment,
        status.build(state.strayPins().unowned(), sourcePins, usage, operations));
    histories.forEach(history -> scheduler.prune(history, assessment.policy()));
    status.erasureLateAt().ifPresent(dueTimes::add);
    return Requeue.after(untilNextObservation(state, related, assessment), untilNextRun(dueTimes));
  }

  private void maintainPins(
      LanceTable table,
      TableState state,
      PinListing listing,
      List<ReaderLease> leases,
      Duration interval) {
    state.pinMonitor().check(table, listing, leases, interval).forEach(this::reconcileSoon);
    state.strayPins().remove(table, listing, leases);
  }

  private void reconcileSoon(ReaderLease lease) {
    watches.of(ReaderLease.class).propagateEvent(ResourceID.fromResource(lease));
  }

  private Duration untilNextObservation(
      TableState state, RelatedResources related, TableAssessment assessment) {
    Duration backoff =
        Requeue.backoff(
            assessment.table().getStatus(), Condition.READY, LONGEST_BACKOFF, time.now());
    Duration regular = state.observer().untilNext(related).orElse(backoff);
    return assessment.problem() == null ? regular : Collections.min(List.of(regular, backoff));
  }

  /** A run that is overdue waits for something that may send no event, such as room in a quota. */
  private Duration untilNextRun(List<Instant> dueTimes) {
    return dueTimes.stream()
        .map(due -> Duration.between(time.now(), due))
        .map(left -> left.isNegative() ? Requeue.POLL : left)
        .min(Comparator.naturalOrder())
        .orElse(ChronoUnit.DAYS.getDuration());
  }

  @Override
  public DeleteControl cleanup(LanceTable table, Context<LanceTable> context) {
    return withinLimit(table, () -> releasePins(table))
        .map(DeleteControl.noFinalizerRemoval()::rescheduleAfter)
        .orElseGet(DeleteControl::defaultDelete);
  }

  /** Empty once the table may go. */
  private Optional<Duration> releasePins(LanceTable table) {
    Optional<String> awaited = finalizer.advance(table, states.of(table));
    if (awaited.isEmpty()) {
      return Optional.empty();
    }
    RelatedResources related = new RelatedResources(table, watches);
    TableAssessment deleting =
        new TableAssessment(
            table, null, null, new Problem(ConditionReason.DELETING, awaited.get()));
    TableStatusFactory status = new TableStatusFactory(related, deleting, time.now());
    publish(
        related,
        deleting,
        status.build(Optional.empty(), Optional.empty(), table.getStatus().usage(), Map.of()));
    return Requeue.after(Requeue.POLL);
  }

  private void publish(
      RelatedResources related, TableAssessment assessment, LanceTableStatus status) {
    statuses.write(related.table(), status);
    states.of(related.table()).series().set(TableSeries.of(assessment, related.activeLeases()));
  }

  @Override
  protected void forget(LanceTable deleted) {
    states.remove(deleted).ifPresent(state -> background.run(deleted, "", state::close));
  }
}

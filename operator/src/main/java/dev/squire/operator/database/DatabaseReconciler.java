package dev.squire.operator.database;

import dev.squire.Time;
import dev.squire.api.Api;
import dev.squire.api.Condition;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.operator.kube.AbstractReconciler;
import dev.squire.operator.kube.ConcurrencyLimit;
import dev.squire.operator.kube.Deadline;
import dev.squire.operator.kube.Requeue;
import dev.squire.operator.kube.StatusWriter;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.metrics.DatabaseSeries;
import dev.squire.time.Durations;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.IndexerResourceCache;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a LanceTable for each table of a LanceDatabase, and sums them up. It lists once in an
 * interval, and after an edit. The passes in between read only caches. It needs no finalizer:
 * Kubernetes deletes the LanceTables with their owner, and each of those waits for its own leases.
 */
@Singleton
@ControllerConfiguration(name = "lancedatabase")
public class DatabaseReconciler extends AbstractReconciler<LanceDatabase> {
  /** The least time between two sums, however many tables change. It grows with their number. */
  private static final Duration REST = Duration.ofSeconds(1);

  private static final Duration REST_PER_TABLE = Duration.ofMillis(10);

  /**
   * That costs three requests for each table, and finds those that were deregistered while idle.
   */
  private static final Duration BETWEEN_FULL_LISTINGS = Duration.ofDays(1);

  private record LastSync(
      long generation, DatabaseSync.Result result, Deadline next, Deadline nextFull) {}

  /** Only the database's own passes change it, and those never overlap. */
  private static final class State {
    final RunningTotals totals = new RunningTotals();
    volatile @Nullable LastSync sync;
    volatile @Nullable Deadline nextSum;
    volatile @Nullable DatabaseSeries series;
  }

  private final DatabaseSync sync;
  private final StatusWriter statuses;
  private final Time time;
  private final Map<String, State> stateByUid = new ConcurrentHashMap<>();

  public DatabaseReconciler(Watches watches, DatabaseSync sync, StatusWriter statuses, Time time) {
    super(LanceDatabase.class, watches);
    this.sync = sync;
    this.statuses = statuses;
    this.time = time;
  }

  /** Those of the databases that this replica reconciles. */
  public Stream<DatabaseSeries> series() {
    return stateByUid.values().stream().flatMap(state -> Stream.ofNullable(state.series));
  }

  @Override
  protected void prepare(IndexerResourceCache<LanceDatabase> cache) {

    watch.reconcileOnChange(watches.of(LanceTable.class), LanceTable::getStatus, this::databasesOf);
  }

  /**
   * A person's LanceTable may stand for a table of any database in its namespace. One that a
   * database keeps does so only where two overlap, and the other catches up at its next listing.
   */
  private Set<ResourceID> databasesOf(LanceTable table) {
    String namespace = table.getMetadata().getNamespace();
    String keeper = table.getMetadata().getLabels().get(Api.DATABASE_LABEL);
    return keeper != null
        ? Set.of(new ResourceID(keeper, namespace))
        : Watches.ids(
            watch.list(database -> database.getMetadata().getNamespace().equals(namespace)));
  }

  @Override
  protected ConcurrencyLimit.Group group(LanceDatabase database) {
    return new ConcurrencyLimit.Group(
        ConcurrencyLimit.WorkKind.DATABASE, DatabaseTables.bucket(database));
  }

  @Override
  protected Optional<Duration> reconcile(LanceDatabase database) {
    State state = stateByUid.computeIfAbsent(database.getMetadata().getUid(), uid -> new State());
    long generation = database.getMetadata().getGeneration();
    LastSync last = state.sync;
    Deadline nextSum = state.nextSum;
    if (last == null || last.generation() != generation || last.next().hasPassed()) {
      last = sync(database, last);
      state.sync = last;
    } else if (nextSum != null && !nextSum.hasPassed()) {
      return Requeue.after(nextSum.left(), last.next().left());
    }
    Membership members = last.result().membership(new CachedTables(database, watches));
    statuses.write(
        database,
        new DatabaseStatusFactory(database, last.result(), members, time.now())
            .build(state.totals));
    state.series = DatabaseSeries.of(database);
    int tables = last.result().listing().tables().size();
    state.nextSum = Deadline.after(REST.plus(REST_PER_TABLE.multipliedBy(tables)), time);
    return Requeue.after(last.next().left());
  }

  private LastSync sync(LanceDatabase database, @Nullable LastSync last) {
    long generation = database.getMetadata().getGeneration();
    Deadline nextFull =
        last == null || last.generation() != generation
            ? Deadline.after(Duration.ZERO, time)
            : last.nextFull();
    boolean readsAll = nextFull.hasPassed();
    DatabaseSync.Result result =
        sync.run(database, last == null ? TableListing.NONE : last.result().listing(), readsAll);
    return new LastSync(
        generation,
        result,
        Deadline.after(untilNextSync(database, result), time),
        readsAll && result.listing().isCurrent()
            ? Deadline.after(BETWEEN_FULL_LISTINGS, time)
            : nextFull);
  }

  /** A failure to list, such as for a Secret that comes a moment later, is tried again sooner. */
  private Duration untilNextSync(LanceDatabase database, DatabaseSync.Result result) {
    Duration interval = Durations.parse(database.getSpec().interval());
    if (result.listing().isCurrent()) {
      return interval;
    }
    return database.getStatus().holds(Condition.READY)
        ? Collections.min(List.of(interval, Requeue.POLL))
        : Requeue.backoff(database.getStatus(), Condition.READY, interval, time.now());
  }

  @Override
  protected void forget(LanceDatabase deleted) {
    stateByUid.remove(deleted.getMetadata().getUid());
  }
}

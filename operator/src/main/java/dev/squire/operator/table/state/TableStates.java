package dev.squire.operator.table.state;

import dev.squire.Time;
import dev.squire.api.LanceTable;
import dev.squire.operator.config.Settings;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.lease.pins.GrantsInFlight;
import dev.squire.operator.lease.pins.PinMonitor;
import dev.squire.operator.lease.pins.StrayPinRemover;
import dev.squire.operator.storage.OpenTable;
import dev.squire.operator.storage.TableConnection;
import dev.squire.operator.storage.TableOpener;
import dev.squire.operator.table.clone.CloneSourcePinner;
import dev.squire.operator.table.observe.ObservePace;
import dev.squire.operator.table.observe.TableObserver;
import dev.squire.operator.table.schedule.PrecheckCache;
import dev.squire.operator.table.usage.MeasurementQueue;
import dev.squire.operator.table.usage.UsageTracker;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Holds the {@link TableState} of each LanceTable, by its UID. */
@Singleton
public final class TableStates {
  private final TableOpener opener;
  private final ApiServer api;
  private final Watches watches;
  private final GrantsInFlight grantsInFlight;
  private final MeasurementQueue measurements;
  private final ObservePace pace;
  private final Time time;
  private final Map<String, TableState> byUid = new ConcurrentHashMap<>();

  public TableStates(
      TableOpener opener,
      ApiServer api,
      Watches watches,
      GrantsInFlight grantsInFlight,
      MeasurementQueue measurements,
      Settings settings,
      Time time) {
    this.opener = opener;
    this.api = api;
    this.watches = watches;
    this.grantsInFlight = grantsInFlight;
    this.measurements = measurements;
    this.pace = new ObservePace(settings.observeInterval(), settings.idleObserveInterval());
    this.time = time;
  }

  public TableState of(LanceTable table) {
    return byUid.computeIfAbsent(table.getMetadata().getUid(), uid -> create());
  }

  public Optional<TableState> find(String tableUid) {
    return Optional.ofNullable(byUid.get(tableUid));
  }

  public Stream<TableState> all() {
    return byUid.values().stream();
  }

  /** The caller closes what it returns. */
  public Optional<TableState> remove(LanceTable table) {
    return Optional.ofNullable(byUid.remove(table.getMetadata().getUid()));
  }

  /** Follows the table's settings and Secret as they are now. */
  public OpenTable open(LanceTable table) {
    return of(table).connection().open(table);
  }

  /** What was last opened for a table, without a request. */
  public Optional<OpenTable> lastOpened(String tableUid) {
    return find(tableUid).flatMap(state -> state.connection().latest());
  }

  /** The same for tables that would hang together. Until a table is open, its spec must tell. */
  public String bucket(LanceTable table) {
    return openedBucket(table).orElseGet(() -> TableOpener.guessBucket(table));
  }

  /** As {@link #bucket(LanceTable)}, for the table that a lease or a run names. */
  public String bucket(ResourceID table) {
    return watches.of(LanceTable.class).get(table).map(this::bucket).orElse("");
  }

  public boolean isIdle(LanceTable table) {
    return find(table.getMetadata().getUid())
        .filter(state -> state.observer().isIdle())
        .isPresent();
  }

  public Optional<String> openedBucket(LanceTable table) {
    return lastOpened(table.getMetadata().getUid()).map(open -> open.access().bucket());
  }

  private TableState create() {
    TableConnection connection = new TableConnection(opener);
    return new TableState(
        connection,
        new TableObserver(pace, time),
        new PinMonitor(pace.interval(), time),
        new StrayPinRemover(api, grantsInFlight, time),
        new PrecheckCache(connection, time),
        new CloneSourcePinner(
            connection,
            source ->
                find(source.getMetadata().getUid()).flatMap(state -> state.observer().latest()),
            this::open),
        new UsageTracker(connection, measurements, pace.interval(), time),
        new AtomicReference<>());
  }
}

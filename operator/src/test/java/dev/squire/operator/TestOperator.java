package dev.squire.operator;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.Environment;
import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.Status;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.MemoryStore;
import dev.squire.lance.Table;
import dev.squire.operator.config.Settings;
import dev.squire.operator.database.DatabaseReconciler;
import dev.squire.operator.database.DatabaseSource;
import dev.squire.operator.database.DatabaseSync;
import dev.squire.operator.database.DatabaseTables;
import dev.squire.operator.kube.AbstractReconciler;
import dev.squire.operator.kube.BackgroundTasks;
import dev.squire.operator.kube.EventRecorder;
import dev.squire.operator.kube.FakeApiServer;
import dev.squire.operator.kube.FakeController;
import dev.squire.operator.kube.StatusWriter;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.lease.LeaseBinder;
import dev.squire.operator.lease.LeaseReconciler;
import dev.squire.operator.lease.PodReconciler;
import dev.squire.operator.lease.grant.LeaseGranter;
import dev.squire.operator.lease.grant.PinChecker;
import dev.squire.operator.lease.liveness.ApiServerAvailability;
import dev.squire.operator.lease.liveness.ExpiryTimers;
import dev.squire.operator.lease.pins.GrantsInFlight;
import dev.squire.operator.policy.PolicyReconciler;
import dev.squire.operator.run.RunOutcomes;
import dev.squire.operator.run.RunReconciler;
import dev.squire.operator.run.WorkerBudgets;
import dev.squire.operator.run.WorkerStarter;
import dev.squire.operator.run.WorkerSupervisor;
import dev.squire.operator.storage.BucketBudgets;
import dev.squire.operator.storage.OpenTable;
import dev.squire.operator.storage.TableAccess;
import dev.squire.operator.storage.TableOpener;
import dev.squire.operator.storage.Tenancy;
import dev.squire.operator.table.TableFinalizer;
import dev.squire.operator.table.TableReconciler;
import dev.squire.operator.table.schedule.RunScheduler;
import dev.squire.operator.table.state.TableStates;
import dev.squire.operator.table.usage.MeasurementQueue;
import dev.squire.operator.table.usage.UsageInputs;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import dev.squire.store.StoreException;
import dev.squire.time.Durations;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.CustomResource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The operator's real reconcilers, on one thread and a fake clock, with one table in memory. Every
 * resource is in the namespace "team", and every change is followed by the passes that it causes.
 */
public final class TestOperator {
  public static final String NAMESPACE = "team";
  public static final Duration OBSERVE_INTERVAL = Duration.ofSeconds(30);

  private static final Duration TICK = Duration.ofMillis(500);
  private static final int MOST_PASSES_AT_ONE_TIME = 1000;
  private static final Settings DEFAULTS =
      new SmallRyeConfigBuilder()
          .withConverter(Duration.class, 1000, Durations::parse)
          .withMapping(Settings.class)
          .build()
          .getConfigMapping(Settings.class);

  public final FakeTime time = new FakeTime();
  public final FakeApiServer api = new FakeApiServer(time);
  public final FakeBucket bucket = new FakeBucket();
  public final FakeLance lance = new FakeLance(bucket, false);
  public final FakeWorkers workers = new FakeWorkers();

  /** Every request to the store. */
  public final List<MemoryStore.Verb> requests = new ArrayList<>();

  public boolean storeIsDown;
  public boolean apiServerIsDown;

  /** Finds a LanceTable by its name in a database, whose tables lie in a temporary directory. */
  public DatabaseTables databaseTables;

  private final Environment environment = new Environment(time, new Random(1), 1);
  private final Map<Class<?>, FakeController<?>> controllers = new LinkedHashMap<>();
  private ApiServerAvailability availability;
  private TableStates tables;
  private Watches watches;
  private BucketBudgets budgets;

  /** The table has this many versions, and no LanceTable yet. */
  public TestOperator(int versions) {
    time.jump(Duration.between(time.now(), bucket.now()));
    IntStream.range(0, versions).forEach(unused -> lance.overwrite());
    restart();
    create(Secret.class, "lake", "data: {AWS_ACCESS_KEY_ID: YQ==, AWS_SECRET_ACCESS_KEY: Yg==}");
  }

  /** Drops all that the operator has in memory. The new one runs at the next change or tick. */
  public void restart() {
    watches = new Watches();
    budgets = new BucketBudgets(OptionalInt.empty(), time);
    EventRecorder events = new EventRecorder(api, time);
    StatusWriter statuses = new StatusWriter(api, watches, events);
    GrantsInFlight inFlight = new GrantsInFlight();
    availability = new ApiServerAvailability(time);
    availability.answered();
    tables = new TableStates(opener(), api, watches, inFlight, neverMeasuring(), DEFAULTS, time);
    ExpiryTimers timers = new ExpiryTimers(time, availability);
    LeaseGranter granter =
        new LeaseGranter(
            api, tables, new PinChecker(api, tables, DEFAULTS, time), inFlight, events);
    WorkerBudgets shares = new WorkerBudgets(budgets, workers);
    WorkerStarter starter =
        new WorkerStarter(workers, shares, tables, api, statuses, DEFAULTS, time);
    WorkerSupervisor supervisor =
        new WorkerSupervisor(workers, starter, shares, tables, watches, statuses, DEFAULTS, time);
    RunOutcomes outcomes = new RunOutcomes(watches, tables, events, new SimpleMeterRegistry());
    BackgroundTasks atOnce =
        new BackgroundTasks() {
          @Override
          public void run(HasMetadata deleted, String bucket, Runnable task) {
            task.run();
          }
        };
    RunScheduler scheduler = new RunScheduler(api, watches, events, DEFAULTS);
    DatabaseSource source = new DatabaseSource(opener(), environment);
    databaseTables = new DatabaseTables(source, watches, api);
    add(
        LanceDatabase.class,
        new DatabaseReconciler(
            watches, new DatabaseSync(source, tables, watches, api, time), statuses, time));
    add(RetentionPolicy.class, new PolicyReconciler(watches, statuses, time));
    add(
        LanceTable.class,
        new TableReconciler(
            watches, tables, scheduler, new TableFinalizer(events, time), statuses, atOnce, time));
    add(
        ReaderLease.class,
        new LeaseReconciler(
            watches,
            timers,
            new LeaseBinder(databaseTables, watches, api, time),
            granter,
            tables,
            budgets,
            api,
            statuses,
            atOnce,
            time));
    add(Pod.class, new PodReconciler(watches, api, timers, events));
    add(
        MaintenanceRun.class,
        new RunReconciler(
            watches,
            workers,
            starter,
            supervisor,
            shares,
            outcomes,
            api,
            tables,
            statuses,
            atOnce,
            DEFAULTS,
            time));
  }

  /** Makes the LanceTable "t", with these fields in its spec besides where it is. */
  public void createTable(String fields) {
    create(
        LanceTable.class,
        "t",
        "spec: {uri: 's3://lake/t.lance', storage: {secretRef: {name: lake}}, %s}"
            .formatted(fields));
  }

  /** Makes a lease or a run on the table "t". */
  public void createOnTable(Class<? extends HasMetadata> kind, String name, String fields) {
    create(kind, name, "spec: {tableRef: {name: t}, %s}".formatted(fields));
  }

  public void create(Class<? extends HasMetadata> kind, String name, String yaml) {
    createIn(NAMESPACE, kind, name, yaml);
  }

  public void createIn(
      String namespace, Class<? extends HasMetadata> kind, String name, String yaml) {
    ObjectNode json = parse(yaml);
    json.withObjectProperty("metadata").put("name", name).put("namespace", namespace);
    api.create(kind, json);
    runDuePasses();
  }

  public void patch(Class<? extends HasMetadata> kind, String name, String yaml) {
    api.patch(get(kind, name), parse(yaml));
    runDuePasses();
  }

  public void delete(Class<? extends HasMetadata> kind, String name) {
    api.delete(kind, NAMESPACE, name);
    runDuePasses();
  }

  public <R extends HasMetadata> R get(Class<R> kind, String name) {
    return api.get(kind, NAMESPACE, name).orElseThrow();
  }

  public List<String> names(Class<? extends HasMetadata> kind) {
    return api.list(kind, Map.of()).stream()
        .map(resource -> resource.getMetadata().getName())
        .toList();
  }

  /** The reason of a resource's Ready or Succeeded. */
  public ConditionReason reason(
      Class<? extends CustomResource<?, ? extends Status>> kind, String name) {
    Condition main = get(kind, name).getStatus().conditions().get(0);
    return Stream.of(ConditionReason.values()).filter(main::hasReason).findAny().orElseThrow();
  }

  /** The table as others reach it. Their requests are not counted. */
  public Table table() {
    return new Table(new MemoryStore(bucket), environment);
  }

  public List<Pin> pins() {
    return new Pins(table()).list().stream().map(ListedPin::pin).toList();
  }

  public List<Long> pinnedVersions() {
    return pins().stream().map(pin -> pin.version().number()).toList();
  }

  public Watches watches() {
    return watches;
  }

  public TableStates tables() {
    return tables;
  }

  public FakeController<?> controller(Class<? extends HasMetadata> kind) {
    return controllers.get(kind);
  }

  public void advanceSeconds(long seconds) {
    advance(Duration.ofSeconds(seconds));
  }

  /** Lets time pass in one step, with no pass meanwhile. */
  public void skip(Duration duration) {
    time.sleep(duration);
    bucket.advance(duration);
  }

  /** Lets time pass, and runs each pass as it falls due. */
  public void advance(Duration duration) {
    for (long tick = 0; tick < duration.dividedBy(TICK); tick++) {
      time.sleep(TICK);
      bucket.advance(TICK);
      if (apiServerIsDown) {
        availability.failed();
      } else {
        availability.answered();
      }
      runDuePasses();
    }
  }

  public void runDuePasses() {
    for (int passes = 0; passes < MOST_PASSES_AT_ONE_TIME; passes++) {
      controllers.values().forEach(FakeController::deliverEvents);
      if (controllers.values().stream().noneMatch(FakeController::runOnePass)) {
        return;
      }
    }
    throw new AssertionError("The reconcilers do not come to rest.");
  }

  private <P extends HasMetadata> void add(Class<P> kind, AbstractReconciler<P> reconciler) {
    controllers.put(kind, new FakeController<>(kind, reconciler, api, time));
  }

  private TableOpener opener() {
    MemoryStore store =
        new MemoryStore(bucket) {
          @Override
          protected <T> T request(Verb verb, String key, Supplier<T> effect) {
            requests.add(verb);
            if (storeIsDown) {
              throw new StoreException(StoreException.Kind.UNREACHABLE, "The store is down.", null);
            }
            return effect.get();
          }
        };
    return new TableOpener(
        api,
        Tenancy.of(
            List.of(Path.of(System.getProperty("java.io.tmpdir"))), List.of(), List.of(), Map.of()),
        budgets,
        environment) {
      @Override
      protected OpenTable open(TableAccess access) {
        if (access.uri().localPath().isPresent()) {
          if (storeIsDown) {
            throw new StoreException(StoreException.Kind.UNREACHABLE, "The store is down.", null);
          }
          return super.open(access);
        }
        return new OpenTable(access, new Table(store, environment));
      }
    };
  }

  private MeasurementQueue neverMeasuring() {
    return new MeasurementQueue(watches, time) {
      @Override
      protected void add(
          LanceTable table,
          UsageInputs.Urgency urgency,
          Duration longestRest,
          BooleanSupplier measure) {}
    };
  }

  private static ObjectNode parse(String yaml) {
    return Fixtures.JSON.unmarshal("---\n" + yaml, ObjectNode.class);
  }
}

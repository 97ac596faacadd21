package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static dev.squire.e2e.cluster.IdleDatabase.nameOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import dev.squire.Time;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.naming.TableNames;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Measures what an idle table, a lease and a run cost one operator, which has its default intervals
 * and finds the tables through a LanceDatabase. Not part of the build:
 * docs/reference/performance.md has the command. It fails if a lease lapses, and never for a
 * figure.
 */
class DatabaseBenchmark {
  private static final int TABLES = Integer.getInteger("tables", 10_000);
  private static final int LEASES = Integer.getInteger("leases", TABLES);
  private static final int LEASES_PER_TABLE = Integer.getInteger("leasesPerTable", 5);
  private static final int RUNS = Integer.getInteger("runs", 300);
  private static final int PROBES = Integer.getInteger("probes", 100);

  /**
   * Whether all tables and leases beyond the first hundred are copies. See {@link IdleDatabase}.
   */
  private static final boolean COPIES = TABLES > 100 && !Boolean.getBoolean("noCopies");

  private static final int ORIGINAL_TABLES = COPIES ? 100 : TABLES;
  private static final int ORIGINAL_LEASES = COPIES ? Math.min(100, LEASES) : LEASES;

  /** Each is renewed three times in its duration. */
  private static final int LEASE_SECONDS = Integer.getInteger("leaseSeconds", 900);

  /** Whole minutes, so that it has its share of the database's listings. */
  private static final Duration WINDOW = Duration.ofMinutes(Integer.getInteger("minutes", 1));

  private static final Duration OBSERVE_INTERVAL = Duration.ofSeconds(30);
  private static final Duration IDLE_INTERVAL = Duration.ofMinutes(10);
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final int MEMORY_LIMIT_MIB = 1024;

  private final ControlPlane controlPlane = new ControlPlane();
  private final Cluster cluster = controlPlane.cluster();
  private final Operator operator =
      new Operator(
          cluster,
          Map.of(
              "leader-election",
              "true",
              "observe-interval",
              OBSERVE_INTERVAL.toSeconds() + "s",
              "idle-observe-interval",
              IDLE_INTERVAL.toSeconds() + "s"),
          Operator.imageOptions(MEMORY_LIMIT_MIB));
  private final ServerCounters counters = new ServerCounters(cluster, operator);
  private final Fleet fleet = new Fleet(cluster, TABLES);
  private final TestNamespace namespace = fleet.namespace;
  private final IdleDatabase database = new IdleDatabase(controlPlane, namespace, TABLES);
  private final GrantTimer grantTimer =
      new GrantTimer(
          cluster, fleet, "\"tableRef\": {\"database\": \"db\", \"table\": \"t%d\"}"::formatted);

  private Duration beforeRestarts = Duration.ZERO;
  private long peakBeforeRestarts;

  /** The operator's processor time, and the requests that the store has had. */
  private record Cost(double millis, double requests, double seconds) {
    Cost minus(Cost other) {
      return new Cost(millis - other.millis, requests - other.requests, seconds - other.seconds);
    }
  }

  @Test
  void oneOperator() {
    try (controlPlane;
        operator;
        fleet;
        grantTimer) {
      warmUp();
      long heap = counters.liveHeapBytes();
      once("new table", ORIGINAL_TABLES, this::findTables);
      once("copied table", TABLES - ORIGINAL_TABLES, this::copyTables);
      heap = reportHeap("table", TABLES, heap);
      Cost idle = atRest();
      report(
          "An idle table: %.2f storage requests in ten minutes (the target is 1), %.4f millicores",
          idle.requests() * IDLE_INTERVAL.toSeconds() / idle.seconds() / TABLES,
          idle.millis() / idle.seconds() / TABLES);

      once(
          "new lease",
          ORIGINAL_LEASES,
          () -> fleet.addLeases(ORIGINAL_LEASES, DatabaseBenchmark::on));
      once("copied lease", LEASES - ORIGINAL_LEASES, this::copyLeases);
      fleet.keepRenewing(LEASES, LEASE_SECONDS);
      reportHeap("lease", LEASES, heap);
      Cost leased = atRest();
      Cost leases = leased.minus(idle);
      report(
          "A lease that is renewed every %d s: %.2f more storage requests in ten minutes, %.4f millicores",
          LEASE_SECONDS / 3,
          leases.requests() * IDLE_INTERVAL.toSeconds() / leased.seconds() / LEASES,
          leases.millis() / leased.seconds() / LEASES);

      report("Grants on idle tables, by name: %s", grantTimer.series(PROBES, n -> n * 97 % TABLES));
      heap = counters.liveHeapBytes();
      once("run", RUNS, this::finishRuns);
      reportHeap("finished run", RUNS, heap);
      scrape();
      long peak = Math.max(peakBeforeRestarts, counters.peakResidentMiB());
      report(
          "Peak resident memory: %d MiB, %.2f of the target",
          peak, peak / (double) MEMORY_LIMIT_MIB);

      assertThat(namespace.get(LanceDatabase.class, "db").getStatus().tables().healthy())
          .isEqualTo(TABLES);
      restart();
      assertThat(fleet.ready(ReaderLease.class)).isEqualTo(LEASES);
      assertThat(operator.log()).doesNotContain("OutOfMemoryError");
    }
  }

  /** With one table, so that what is loaded only once does not count for the others. */
  private void warmUp() {
    namespace.create(
        RetentionPolicy.class,
        "database",
        "cleanup: {schedule: '@yearly'}, compaction: {schedule: '@yearly'}, indexing: {schedule: '@yearly'}");
    namespace.create(
        LanceDatabase.class,
        "db",
        "uri: '%s', storage: {secretRef: {name: lake}}, policyRef: {name: database}, include: [t0]"
            .formatted(IdleDatabase.ROOT));
    namespace.await(LanceDatabase.class, "db", ConditionReason.AVAILABLE);
    await(() -> isMeasured(nameOf(0)));
    grantTimer.one(0).join();
  }

  /** They are made and measured in the order of their names. */
  private void findTables() {
    namespace.edit(LanceDatabase.class, "db", COPIES ? "include: ['t?', 't??']" : "include: null");
    List<String> last =
        IntStream.range(0, ORIGINAL_TABLES)
            .mapToObj(table -> "t" + table)
            .sorted()
            .skip(Math.max(0, ORIGINAL_TABLES - 20))
            .map(table -> TableNames.inDatabase("db", table))
            .toList();
    await(() -> last.stream().allMatch(this::isMeasured));
  }

  /** While the operator is down, or it would make their LanceTables itself. */
  private void copyTables() {
    beforeRestarts = counters.processorTimes().get("operator");
    peakBeforeRestarts = counters.peakResidentMiB();
    operator.crash();
    namespace.edit(LanceDatabase.class, "db", "include: null");
    database.copyLanceTables(ORIGINAL_TABLES, TABLES);
    operator.start();
    awaitSeries("squire_table_ready", TABLES);
    namespace.await(LanceDatabase.class, "db", ConditionReason.AVAILABLE);
  }

  private void copyLeases() {
    database.copyLeases(
        ORIGINAL_LEASES,
        LEASES,
        lease ->
            ORIGINAL_TABLES
                + (lease - ORIGINAL_LEASES) / LEASES_PER_TABLE % (TABLES - ORIGINAL_TABLES));
    awaitSeries("squire_lease_age_seconds", LEASES);
  }

  /** A copy needs no write, so only the metrics show that the operator has read its table. */
  private void awaitSeries(String metric, int count) {
    eventually()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(1000 + 2L * TABLES))
        .until(
            () ->
                operator
                        .get("/q/metrics")
                        .lines()
                        .filter(line -> line.startsWith(metric + "{"))
                        .count()
                    == count);
  }

  private boolean isMeasured(String name) {
    LanceTable table = namespace.get(LanceTable.class, name);
    return table != null && table.getStatus().usage() != null;
  }

  /** They find nothing to compact, and so need no worker. */
  private void finishRuns() {
    for (int run = 0; run < RUNS; run++) {
      fleet
          .create(
              "MaintenanceRun",
              "r" + run,
              "fleet",
              on(run % TABLES) + ", \"operation\": \"Compaction\"")
          .join();
    }
    await(
        () ->
            namespace.list(MaintenanceRun.class).stream()
                .allMatch(run -> run.getStatus().finished()));
  }

  private void scrape() {
    Cost before = spent();
    String metrics = operator.get("/q/metrics");
    report(
        "A scrape: %d series, %d KiB, %.0f ms of processor time",
        metrics.lines().filter(line -> line.startsWith("squire_")).count(),
        metrics.length() >> 10,
        spent().minus(before).millis());
  }

  private void restart() {
    operator.crash();
    CompletableFuture<Duration> grant = grantTimer.one(0);
    operator.start();
    report("After a kill, a new lease is Ready in %d ms", grant.join().toMillis());
  }

  /** Reports what it takes to add something. */
  private void once(String what, int count, Runnable add) {
    if (count > 0) {
      Cost before = spent();
      add.run();
      Cost cost = spent().minus(before);
      report(
          "%d %ss in %.0f s: %.1f ms of processor time and %.1f storage requests for each",
          count, what, cost.seconds(), cost.millis() / count, cost.requests() / count);
    }
  }

  /** Returns the live heap. */
  private long reportHeap(String what, int count, long before) {
    long heap = counters.liveHeapBytes();
    report(
        "A %s: %.1f KiB of heap. In all %d MiB, and at the peak %d MiB resident",
        what, (heap - before) / 1024.0 / count, heap >> 20, counters.peakResidentMiB());
    return heap;
  }

  /** Whatever has just changed gets one more look after an interval, so that passes first. */
  private Cost atRest() {
    Time.SYSTEM.sleep(OBSERVE_INTERVAL);
    Cost before = spent();
    Time.SYSTEM.sleep(WINDOW);
    return spent().minus(before);
  }

  private Cost spent() {
    return new Cost(
        counters.processorTimes().get("operator").plus(beforeRestarts).toMillis(),
        counters.storageRequests(),
        System.nanoTime() / 1e9);
  }

  private static void await(Callable<Boolean> condition) {
    eventually().atMost(PATIENCE).pollInterval(Duration.ofSeconds(2)).until(condition);
  }

  private static String on(int table) {
    return "\"tableRef\": {\"name\": \"%s\"}".formatted(nameOf(table));
  }

  @FormatMethod
  private static void report(String format, Object... values) {
    System.out.println("Database: " + format.formatted(values));
  }
}

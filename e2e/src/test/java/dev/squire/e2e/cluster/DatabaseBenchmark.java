package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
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
  private static final int RUNS = Integer.getInteger("runs", Math.max(1, TABLES / 20));
  private static final int PROBES = Integer.getInteger("probes", 100);

  /** Each is renewed three times in its duration. */
  private static final int LEASE_SECONDS = Integer.getInteger("leaseSeconds", 900);

  /** Whole minutes, so that it has its share of the database's listings. */
  private static final Duration WINDOW = Duration.ofMinutes(Integer.getInteger("minutes", 1));

  private static final Duration OBSERVE_INTERVAL = Duration.ofSeconds(30);
  private static final Duration IDLE_INTERVAL = Duration.ofMinutes(10);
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
  private final GrantTimer grantTimer =
      new GrantTimer(
          cluster, fleet, "\"tableRef\": {\"database\": \"db\", \"table\": \"t%d\"}"::formatted);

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
      once("table", TABLES, this::findTables);
      Cost idle = atRest();
      report(
          "An idle table: %.2f storage requests in ten minutes (the target is 1), %.4f millicores",
          idle.requests() * IDLE_INTERVAL.toSeconds() / idle.seconds() / TABLES,
          idle.millis() / idle.seconds() / TABLES);

      once("lease", LEASES, () -> fleet.addLeases(LEASES, LEASE_SECONDS, DatabaseBenchmark::on));
      Cost leased = atRest();
      Cost leases = leased.minus(idle);
      report(
          "A lease that is renewed every %d s: %.2f more storage requests in ten minutes, %.4f millicores",
          LEASE_SECONDS / 3,
          leases.requests() * IDLE_INTERVAL.toSeconds() / leased.seconds() / LEASES,
          leases.millis() / leased.seconds() / LEASES);

      report("Grants on idle tables, by name: %s", grantTimer.series(PROBES, n -> n * 97 % TABLES));
      once("finished run", RUNS, this::finishRuns);
      scrape();
      long peak = counters.peakResidentMiB();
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
            .formatted(IdleTables.make(TABLES)));
    namespace.await(LanceDatabase.class, "db", ConditionReason.AVAILABLE);
    await(() -> isMeasured(nameOf(0)));
    grantTimer.one(0).join();
  }

  /** They are made and measured in the order of their names. */
  private void findTables() {
    namespace.edit(LanceDatabase.class, "db", "include: null");
    List<String> last =
        IntStream.range(0, TABLES)
            .mapToObj(table -> "t" + table)
            .sorted()
            .skip(Math.max(0, TABLES - 20))
            .map(table -> TableNames.inDatabase("db", table))
            .toList();
    await(() -> last.stream().allMatch(this::isMeasured));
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

  /** Reports what it takes to add something, and what stays of it on the heap. */
  private void once(String what, int count, Runnable add) {
    long heap = counters.liveHeapBytes();
    Map<String, Duration> times = counters.processorTimes();
    Cost before = spent();
    add.run();
    Cost cost = spent().minus(before);
    long heapAfter = counters.liveHeapBytes();
    report(
        "%d %ss in %.0f s. A %s: %.1f KiB of heap, and once %.1f ms of processor time and %.1f storage requests",
        count,
        what,
        cost.seconds(),
        what,
        (heapAfter - heap) / 1024.0 / count,
        cost.millis() / count,
        cost.requests() / count);
    Map<String, Duration> all = counters.processorTimes();
    all.replaceAll((process, time) -> time.minus(times.getOrDefault(process, Duration.ZERO)));
    report(
        "  live heap %d MiB, peak resident %d MiB, processor times %s",
        heapAfter >> 20, counters.peakResidentMiB(), all);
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
        counters.processorTimes().get("operator").toMillis(),
        counters.storageRequests(),
        System.nanoTime() / 1e9);
  }

  private static void await(Callable<Boolean> condition) {
    eventually()
        .atMost(Duration.ofMinutes(30))
        .pollInterval(Duration.ofSeconds(2))
        .until(condition);
  }

  private static String nameOf(int table) {
    return TableNames.inDatabase("db", "t" + table);
  }

  private static String on(int table) {
    return "\"tableRef\": {\"name\": \"%s\"}".formatted(nameOf(table));
  }

  @FormatMethod
  private static void report(String format, Object... values) {
    System.out.println("Database: " + format.formatted(values));
  }
}

package dev.squire.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import dev.squire.Time;
import dev.squire.api.Condition;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import io.fabric8.kubernetes.api.model.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Measures one operator under a fleet. Not part of the build: docs/reference/performance.md has the
 * command and the properties. It fails if a lease lapses, and never for a time.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FleetBenchmark {
  private static final int TABLES = Integer.getInteger("tables", 1000);
  private static final int LEASES = Integer.getInteger("leases", 2 * TABLES);
  private static final int PODS = Integer.getInteger("pods", 10 * TABLES);
  private static final int PROBES = Integer.getInteger("probes", 100);
  private static final int LEASE_SECONDS = 90;
  private static final int WORKERS = 2;
  private static final double RESTART_TARGET_MILLIS = 10_000;

  /** The chart's. */
  private static final int MEMORY_LIMIT_MIB = 768;

  private final ControlPlane controlPlane = new ControlPlane();
  private final Cluster cluster = controlPlane.cluster();
  private final Path launcher = Tools.scratch("launcher").resolve("squire");
  private final List<String> javaOptions = Operator.imageOptions(MEMORY_LIMIT_MIB);
  private final Operator operator =
      new Operator(
          cluster,
          Map.of(
              "leader-election",
              "true",
              "observe-interval",
              "30s",
              "cli",
              launcher.toString(),
              "max-concurrent-runs",
              String.valueOf(WORKERS)),
          javaOptions);
  private final ServerCounters counters = new ServerCounters(cluster, operator);
  private final Fleet fleet = new Fleet(cluster, TABLES);
  private final GrantTimer grantTimer = new GrantTimer(cluster, fleet, Fleet::on);
  private Map<String, Duration> timesAtStart;
  private long startNanos;

  @BeforeAll
  void build() {
    startPhase();
    fleet.addTables();
    report("%d tables are Ready", TABLES);
    endPhase();
    startPhase();
    fleet.addLeases(LEASES, Fleet::on);
    fleet.keepRenewing(LEASES, LEASE_SECONDS);
    report("%d leases are Ready", LEASES);
    endPhase();
  }

  @Test
  @Order(1)
  void rest() {
    // The edit of each lease and its first renewal are written, and each new pin is checked once.
    Time.SYSTEM.sleep(Fleet.RENEWAL.multipliedBy(2).plusSeconds(5));
    startPhase();
    ServerCounters.Writes writesBefore = counters.apiWrites();
    long requestsBefore = counters.storageRequests();
    long renewalsBefore = fleet.renewals();

    int intervals = 3;
    Time.SYSTEM.sleep(Fleet.RENEWAL.multipliedBy(intervals));

    long requests = counters.storageRequests() - requestsBefore;
    ServerCounters.Writes writes = counters.apiWrites();
    long renewals = fleet.renewals() - renewalsBefore;
    report(
        "At rest: %d renewals, %.2f API writes for each, %d other writes, %.2f storage requests per table and interval",
        renewals,
        (writes.leases() - writesBefore.leases()) / (double) renewals,
        writes.others() - writesBefore.others(),
        requests / (double) (TABLES * intervals));
  }

  @Test
  @Order(2)
  void grants() {
    report("Grants: %s", grantTimer.series(PROBES, fleet::steadyTable));
  }

  @Test
  @Order(3)
  void hungBucket() {
    fleet.hangingBucket.hang();
    List<String> stuck = IntStream.range(0, TABLES / 10).mapToObj(n -> "stuck-" + n).toList();
    for (int n = 0; n < stuck.size(); n++) {
      fleet.create("ReaderLease", stuck.get(n), "stuck", Fleet.on(fleet.hangingTable(n))).join();
    }
    report("Grants while a bucket hangs: %s", grantTimer.series(PROBES, fleet::steadyTable));
    stuck.forEach(name -> fleet.delete("ReaderLease", name).join());
    fleet.hangingBucket.resume();
  }

  /**
   * As in a cluster, where workers are pods and take no time from the operator or the API server.
   */
  @Test
  @Order(4)
  void cleanupsOnSpareTime() throws IOException {
    cleanups(19, 0);
  }

  @Test
  @Order(5)
  void cleanupsAsEquals() throws IOException {
    cleanups(0, TABLES / 2);
  }

  private void cleanups(int niceness, int firstTurn) throws IOException {
    Files.writeString(
        launcher, "#!/bin/sh\nexec nice -n %d '%s' \"$@\"\n".formatted(niceness, Squire.LAUNCHER));
    Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
    // More than can finish meanwhile. The leases go to the same tables.
    int runs = Math.min(PROBES / 5, TABLES * 4 / 10);
    for (int n = 0; n < runs; n++) {
      fleet.cleanUp(fleet.steadyTable(firstTurn + n));
    }
    String grants = grantTimer.series(PROBES, n -> fleet.steadyTable(firstTurn + n % runs));
    long done =
        fleet.namespace.list(MaintenanceRun.class).stream()
            .filter(run -> run.getStatus().holds(Condition.SUCCEEDED))
            .count();
    report(
        "Grants while %d of %d cleanups ran, %d at a time with niceness %d: %s",
        done, runs, WORKERS, niceness, grants);
    fleet.namespace.kubectl("delete", "maintenanceruns", "--all", "--wait=false").succeeded();
  }

  @Test
  @Order(6)
  void restart() {
    restartOperator("After a kill");
    report("Grants straight after: %s", grantTimer.series(PROBES, fleet::steadyTable));
  }

  @Test
  @Order(7)
  void pods() {
    long heap = counters.liveHeapMiB();
    long resident = counters.residentMiB();
    fleet.addPods(PODS);
    report(
        "%d pods: resident memory from %d to %d MiB, live heap from %d to %d MiB",
        PODS, resident, counters.residentMiB(), heap, counters.liveHeapMiB());
    restartOperator("After a kill among them");
  }

  /** With the chart's two replicas. It comes last, since either may lead afterwards. */
  @Test
  @Order(8)
  void standby() {
    Map<String, String> settings = Map.of("leader-election", "true", "observe-interval", "30s");
    try (Operator unused = new Operator(cluster, settings, javaOptions)) {
      restartOperator("After a kill beside a standby");
    }
  }

  /** Times from the kill until a lease made at that moment is Ready. */
  private void restartOperator(String occasion) {
    report("Peak resident memory before the kill: %d MiB", counters.peakResidentMiB());
    operator.crash();
    CompletableFuture<Duration> grant = grantTimer.one(fleet.steadyTable(0));
    operator.start();
    long millis = grant.join().toMillis();
    startPhase();
    report(
        "%s, a new lease is Ready in %d ms (%.2f of the target)",
        occasion, millis, millis / RESTART_TARGET_MILLIS);
  }

  @BeforeEach
  void startPhase() {
    timesAtStart = counters.processorTimes();
    startNanos = System.nanoTime();
  }

  @AfterEach
  void endPhase() {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    String cores =
        counters.processorTimes().entrySet().stream()
            .map(
                entry -> {
                  Duration before = timesAtStart.getOrDefault(entry.getKey(), Duration.ZERO);
                  double used = entry.getValue().minus(before).toMillis() / 1e3;
                  return "%s %.2f".formatted(entry.getKey(), used / seconds);
                })
            .collect(Collectors.joining(", "));
    report(
        "  %.0f s; peak resident memory %d MiB; cores: %s",
        seconds, counters.peakResidentMiB(), cores);
  }

  @AfterAll
  void noRenewedLeaseHasLapsed() {
    try (controlPlane;
        operator;
        fleet;
        grantTimer) {
      List<Event> expiries =
          cluster
              .client()
              .v1()
              .events()
              .inNamespace(fleet.namespace.name())
              .withField("reason", "Expired")
              .list()
              .getItems();
      long ready = fleet.ready(ReaderLease.class);
      report("%d renewals, %d expiries, %d leases Ready", fleet.renewals(), expiries.size(), ready);
      assertThat(expiries).isEmpty();
      assertThat(ready).isEqualTo(LEASES);
    }
  }

  @FormatMethod
  private static void report(String format, Object... values) {
    System.out.println("Fleet: " + format.formatted(values));
  }
}

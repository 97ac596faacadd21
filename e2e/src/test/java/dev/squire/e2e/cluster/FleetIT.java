package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.e2e.support.LanceData;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The counts that let one operator hold a fleet. {@link FleetBenchmark} has the times. */
class FleetIT {
  private final Cluster cluster = ControlPlane.shared().cluster();
  private final Tenant tenant = cluster.newTenant();
  private final LanceData data = Tables.withVersions(3);
  private final Valve valve = new Valve();

  @BeforeEach
  void adoptTheTableThroughTheValve() {
    tenant.secret(valve.variables());
    tenant.maintainedTable(data.place(), "cleanup: {schedule: '@yearly'}");
  }

  @AfterEach
  void deleteWhileTheStoreAnswers() {
    cluster.client().resources(ReaderLease.class).inNamespace(tenant.namespace()).delete();
    valve.open();
    tenant.resource(LanceTable.class, "t").delete();
    tenant.awaitGone(LanceTable.class, "t");
    valve.close();
  }

  @AfterAll
  static void clear() {
    ControlPlane.shared().clear();
  }

  @ConcurrentTest
  void whileTheStatusLagsAPodCanJoinAndAMoveIsNotReadyBeforeItsGrant() {
    tenant.lease("reader", "version: 1");
    IntStream.range(0, 3).forEach(unused -> tenant.renew("reader", Instant.now()));
    tenant.pod("joins", "lease/reader", "");
    eventually()
        .until(
            () ->
                tenant
                    .get(Pod.class, "joins")
                    .getMetadata()
                    .getAnnotations()
                    .containsKey("granted.squire.dev/t"));
    IntStream.range(0, 3).forEach(unused -> tenant.renew("reader", Instant.now()));

    valve.hang();
    tenant.edit(ReaderLease.class, "reader", "version: 2");
    assertThat(
            tenant.kubectl("wait", "--for=condition=Ready", "rlease/reader", "--timeout=2s").err())
        .contains("timed out");

    valve.open();
    awaitHandshake("reader");
    assertThat(Tables.pinned(data)).contains(2L);
  }

  @ConcurrentTest
  void aBucketThatHangsDelaysNoLeaseOnAnotherTable() {
    Tenant other = Tables.tenantOf(cluster, Tables.withVersions(1));
    valve.hang();
    IntStream.range(0, 100)
        .forEach(n -> tenant.create(ReaderLease.class, "stuck-" + n, "tableRef: {name: t}"));

    other.lease("reader", "");

    // Had it queued behind them for one of 64 threads, more would have run into their timeouts.
    assertThat(tenant.list(ReaderLease.class))
        .filteredOn(lease -> !lease.getStatus().conditions().isEmpty())
        .hasSizeLessThan(100 - 64);
  }

  private void awaitHandshake(String lease) {
    tenant.kubectl("wait", "--for=condition=Ready", "rlease/" + lease, "--timeout=2m").succeeded();
  }
}

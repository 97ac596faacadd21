package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.Reason;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.LanceData;
import java.util.concurrent.CompletableFuture;

/** Suspending stops the runs that the operator has already made. */
@OnSharedCluster
class SuspensionIT {
  private static final String OWN_RUN = Schedules.thisYearsRun();

  private final LanceData data = Tables.withVersions(4);
  private final Tenant tenant = Tables.tenantOf(ControlPlane.shared().cluster(), data);

  @ConcurrentTest
  void aQueuedCleanupDoesNotStartUnderThePolicyThatSuspendsIt() {
    tenant.edit(RetentionPolicy.class, "p", "cleanup: {keep: {last: 3}, settle: 60s}");
    String ahead = tenant.start("Cleanup");
    ProcessHandle byAPerson = Schedules.settlingWorker(tenant, ahead);
    tenant.edit(RetentionPolicy.class, "p", "cleanup: {schedule: '@yearly'}");
    Schedules.rewind(tenant);
    tenant.await(MaintenanceRun.class, OWN_RUN, Reason.QUEUED);

    tenant.edit(
        RetentionPolicy.class, "p", "suspend: true, cleanup: {keep: {last: 1}, settle: 0s}");
    tenant.await(MaintenanceRun.class, OWN_RUN, Reason.SUSPENDED);
    assertThat(byAPerson.isAlive()).isTrue();
    tenant.resource(MaintenanceRun.class, ahead).delete();
    tenant.run("Cleanup, dryRun: true"); // The turn is free, and a later run has had it.

    assertThat(tenant.get(MaintenanceRun.class, OWN_RUN).getStatus().startTime()).isNull();
    assertThat(data.place().versions()).containsExactly(2L, 3L, 4L);
    tenant.edit(RetentionPolicy.class, "p", "suspend: false");
    tenant.await(MaintenanceRun.class, OWN_RUN, Reason.COMPLETED);
    assertThat(data.place().versions()).containsExactly(4L);
  }

  @ConcurrentTest
  void aWorkerThatHasDeletedNothingYetIsStoppedAndNotTriedAgain() {
    CompletableFuture<Void> reached = new CompletableFuture<>();
    CompletableFuture<Void> resumed = new CompletableFuture<>();
    try (FaultProxy proxy =
        FaultProxy.beforeFirstWrite(
            "_squire/notices/",
            () -> {
              reached.complete(null);
              resumed.join();
            })) {
      String endpoint = proxy.variables().get("AWS_ENDPOINT_URL");
      tenant.edit(LanceTable.class, "t", "storage: {endpoint: '%s'}".formatted(endpoint));
      tenant.edit(RetentionPolicy.class, "p", "cleanup: {schedule: '@yearly'}");
      Schedules.rewind(tenant);
      eventually().until(reached::isDone);
      ProcessHandle worker = Schedules.worker(tenant.get(MaintenanceRun.class, OWN_RUN));

      tenant.edit(LanceTable.class, "t", "suspend: true");

      MaintenanceRun stopped = tenant.await(MaintenanceRun.class, OWN_RUN, Reason.SUSPENDED);
      eventually().until(() -> !worker.isAlive());
      resumed.complete(null);
      assertThat(stopped.getStatus().failure()).isNull();
      tenant.run("Cleanup, dryRun: true");
      assertThat(tenant.get(MaintenanceRun.class, OWN_RUN).getStatus())
          .isEqualTo(stopped.getStatus());
      assertThat(data.place().versions()).hasSize(4);
    } finally {
      resumed.complete(null);
    }
  }
}

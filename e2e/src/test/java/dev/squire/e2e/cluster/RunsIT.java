package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.ConditionReason;
import dev.squire.api.Failure;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunStatus;
import dev.squire.api.Operation;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestMethodOrder;

@OnSharedCluster
@TestMethodOrder(MethodOrderer.OrderAnnotation.class) // The longest go first.
@Tag("slow")
class RunsIT {
  private final Cluster cluster = ControlPlane.shared().cluster();

  @Order(1)
  @ConcurrentTest
  void aScheduleCompactsAndCleans() {
    LanceData data = Lance.V13.create(Place.onMinio(), 10).appendOneByOne(100, 5);
    List<String> rows = data.read();
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    namespace.edit(
        RetentionPolicy.class,
        "p",
        "timeZone: Asia/Kathmandu, cleanup: {schedule: '* * * * *'}, compaction: {schedule: '* * * * *'}");

    eventually()
        .atMost(Cluster.TIMEOUT.plusMinutes(1)) // The schedule's slot can be that far off.
        .untilAsserted(
            () -> {
              LanceTableStatus status = namespace.get(LanceTable.class, "t").getStatus();
              assertThat(status.of(Operation.CLEANUP).lastSuccessTime()).isNotNull();
              assertThat(status.of(Operation.COMPACTION).lastSuccessTime()).isNotNull();
              assertThat(status.fragmentCount()).isEqualTo(1);
            });
    namespace.edit(LanceTable.class, "t", "suspend: true");
    assertThat(data.place().versions()).doesNotContain(1L);
    assertThat(data.read()).isEqualTo(rows);
  }

  @ConcurrentTest
  void slotsMissedWhileSuspendedCollapseIntoOneRunAndHistoryIsPruned() {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(2));
    String byAPerson = namespace.run("Cleanup").getMetadata().getName();
    namespace.edit(RetentionPolicy.class, "p", "suspend: true, cleanup: {schedule: '@yearly'}");
    Schedules.rewind(namespace);
    namespace.reconcileTable();
    assertThat(namespace.list(MaintenanceRun.class)).hasSize(1);

    namespace.edit(RetentionPolicy.class, "p", "suspend: false");
    namespace.await(MaintenanceRun.class, Schedules.thisYearsRun(), ConditionReason.COMPLETED);
    assertThat(namespace.list(MaintenanceRun.class)).hasSize(2);

    namespace.edit(RetentionPolicy.class, "p", "historyLimit: 0");
    namespace.awaitGone(MaintenanceRun.class, Schedules.thisYearsRun());
    namespace.reconcileTable();
    assertThat(namespace.list(MaintenanceRun.class))
        .extracting(run -> run.getMetadata().getName())
        .containsExactly(byAPerson);
    assertThat(namespace.get(LanceTable.class, "t").getStatus().cleanup().lastRun())
        .isEqualTo(Schedules.thisYearsRun());
  }

  @ConcurrentTest
  void aRunIsDryIfItOrItsPolicySaysSo() {
    LanceData data = Tables.withVersions(3);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    MaintenanceRun asked = namespace.run("Cleanup, dryRun: true");
    namespace.edit(
        RetentionPolicy.class, "p", "cleanup: {dryRun: true, maxRequestsPerSecond: 500}");
    MaintenanceRun imposed = namespace.run("Cleanup");

    assertThat(List.of(asked, imposed))
        .allMatch(run -> run.getStatus().result().get("versionsRemoved").asInt() == 2);
    assertThat(data.place().versions()).hasSize(3);
    eventually()
        .untilAsserted(
            () ->
                assertThat(data.place().objects().keySet())
                    .noneMatch(key -> key.startsWith("_squire/runs/")));
  }

  @ConcurrentTest
  void cleanupsOfATableTakeTurnsAndDeletingARunStopsIt() {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(2));
    namespace.edit(RetentionPolicy.class, "p", "cleanup: {settle: 60s}");
    String slow = namespace.start("Cleanup");
    ProcessHandle worker = Schedules.settlingWorker(namespace, slow);

    namespace.edit(RetentionPolicy.class, "p", "cleanup: {settle: 0s}");
    String queued = namespace.start("Cleanup");
    namespace.await(MaintenanceRun.class, queued, ConditionReason.QUEUED);
    namespace.run("Compaction");
    assertThat(namespace.get(MaintenanceRun.class, queued).getStatus().startTime()).isNull();

    namespace.resource(MaintenanceRun.class, slow).delete();
    eventually()
        .until(() -> namespace.get(MaintenanceRun.class, queued).getStatus().startTime() != null);
    assertThat(worker.isAlive()).isFalse();
    namespace.await(MaintenanceRun.class, queued, ConditionReason.COMPLETED);
  }

  @Order(1)
  @ConcurrentTest
  void aWorkerThatIsKilledIsNamedOnTheTableAndTriedAgain() {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(2));
    namespace.edit(RetentionPolicy.class, "p", "cleanup: {settle: 60s}");
    String run = namespace.start("Cleanup");
    ProcessHandle worker = Schedules.settlingWorker(namespace, run);
    namespace.edit(RetentionPolicy.class, "p", "cleanup: {settle: 0s}");

    worker.destroyForcibly();

    assertThat(namespace.message(LanceTable.class, "t", ConditionReason.WORKER_LOST))
        .contains(run, "exit code 137");
    assertThat(
            namespace
                .await(MaintenanceRun.class, run, ConditionReason.COMPLETED)
                .getStatus()
                .attempt()
                .number())
        .isEqualTo(2);
    namespace.await(LanceTable.class, "t", ConditionReason.NO_FAILURES);
  }

  @Order(1)
  @ConcurrentTest
  void aWorkerWhoseEngineIsKilledIsTriedAgain() {
    LanceData data = Lance.NEWEST.create(Place.onMinio(), 10).appendOneByOne(100, 2);
    List<String> rows = data.read();
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    try (DataWriteBlocker blocker = new DataWriteBlocker()) {
      namespace.edit(
          LanceTable.class, "t", "storage: {endpoint: '%s'}".formatted(blocker.endpoint()));
      String run = namespace.start("Compaction");
      eventually().until(() -> blocker.blocked() > 0);

      Schedules.worker(namespace.get(MaintenanceRun.class, run))
          .children()
          .forEach(ProcessHandle::destroyForcibly);

      assertThat(
              namespace
                  .await(MaintenanceRun.class, run, ConditionReason.FAILED)
                  .getStatus()
                  .failure())
          .returns("EngineFailed", Failure::workerReason);
      assertThat(data.version()).isEqualTo(3);
      blocker.resume();
      MaintenanceRunStatus status =
          namespace.await(MaintenanceRun.class, run, ConditionReason.COMPLETED).getStatus();
      assertThat(status.attempt().number()).isEqualTo(2);
      assertThat(status.result().get("fragmentsRemoved").asInt()).isEqualTo(3);
      assertThat(data.read()).isEqualTo(rows);
    }
  }

  @ConcurrentTest
  void aRunThatLacksSomethingWaitsAndBlocksNobody() {
    TestNamespace namespace = cluster.newNamespace();
    String compaction = namespace.start("Compaction");
    namespace.await(MaintenanceRun.class, compaction, ConditionReason.TABLE_NOT_FOUND);

    namespace.secret(Minio.get().variables());
    namespace.table(
        "t", Tables.withVersions(2).place(), "acceptUnclassified: [Manifest.25, flag.16]");
    assertThat(namespace.message(MaintenanceRun.class, compaction, ConditionReason.NOT_CONFIGURED))
        .contains("compaction section");

    namespace.run("Verify");
  }

  @ConcurrentTest
  void aDamagedTableIsRefusedAndFailsVerification() throws IOException {
    LanceData data = Tables.withVersions(Place.onDisk(), 1);
    Set<String> first = data.place().objects().keySet();
    for (String key : data.overwrite(0, 5).place().objects().keySet()) {
      if (key.startsWith("data/") && !first.contains(key)) {
        Files.delete(data.place().path().resolve(key));
      }
    }
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    assertThat(
            namespace
                .await(MaintenanceRun.class, namespace.start("Cleanup"), ConditionReason.REFUSED)
                .getStatus()
                .finished())
        .isTrue();
    namespace.await(LanceTable.class, "t", ConditionReason.REFUSED);
    namespace.await(MaintenanceRun.class, namespace.start("Verify"), ConditionReason.FAILED);
    assertThat(data.atVersion(1).read()).hasSize(10);
  }
}

package dev.squire.e2e.node;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.Api;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunStatus;
import dev.squire.api.ReaderLease;
import dev.squire.api.Reason;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.cluster.Cluster;
import dev.squire.e2e.cluster.ConcurrentTest;
import dev.squire.e2e.cluster.Example;
import dev.squire.e2e.cluster.Gate;
import dev.squire.e2e.cluster.Schedules;
import dev.squire.e2e.cluster.Tables;
import dev.squire.e2e.cluster.Tenant;
import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Tools;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Readers and workers as real pods. Every worker reaches the store through a private CA. */
@Tag("node")
class JobsIT {
  private static final Path LAKE = Tools.scratch("lake");

  private final LanceData data = Installation.fragmentedTable();

  @BeforeAll
  static void install() {
    claimTheLake(Installation.system());
    Installation.install(
        "fileRoots[0].path=/lake,fileRoots[0].volume.persistentVolumeClaim.claimName=lake",
        "worker.env[0].name=SQUIRE_ENGINE_TIMEOUT,worker.env[0].value=20m");
  }

  @AfterAll
  static void uninstall() {
    Installation.uninstall();
  }

  @ConcurrentTest
  void aGatedPodsVersionSurvivesMaintenanceUntilThePodIsDeleted() {
    List<String> leased = data.atVersion(2).read();
    List<String> head = data.read();
    Tenant tenant = Installation.tenantOf(data);
    tenant.pod("reader", "t@2", "schedulingGates: [{name: squire.dev/lease}]");
    eventually().until(() -> tenant.kubectl("logs", "reader").out().equals("version 2\n"));

    assertThat(tenant.run("Compaction").getStatus().result().get("fragmentsRemoved").asInt())
        .isEqualTo(5);
    tenant.run("Cleanup");

    assertThat(data.place().versions()).containsExactly(2L, data.version());
    assertThat(data.atVersion(2).read()).isEqualTo(leased);
    assertThat(tenant.list(Job.class)).hasSize(2);
    assertThat(tenant.list(Pod.class))
        .filteredOn(pod -> pod.getMetadata().getLabels().containsKey(Api.RUN_LABEL))
        .hasSize(2)
        .allSatisfy(
            worker -> {
              assertThat(worker.getSpec().getVolumes())
                  .as("no API token")
                  .noneMatch(volume -> volume.getProjected() != null);
              assertThat(worker.getSpec().getContainers().get(0).getEnv())
                  .contains(new EnvVar("SQUIRE_ENGINE_TIMEOUT", "20m", null));
              assertThat(
                      worker
                          .getSpec()
                          .getContainers()
                          .get(0)
                          .getSecurityContext()
                          .getReadOnlyRootFilesystem())
                  .isTrue();
            });
    assertThat(
            tenant.kubectl("get", "squire,jobs,pods,events", "--output=yaml").succeeded().out()
                + tenant
                    .kubectl("logs", "--selector=" + Api.RUN_LABEL, "--tail=-1")
                    .succeeded()
                    .out())
        .doesNotContain(Minio.SECRET_KEY);

    tenant.kubectl("delete", "pod", "reader").succeeded();
    eventually().until(() -> Tables.pinned(data).isEmpty());
    tenant.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(data.version());
    assertThat(data.read()).isEqualTo(head);
  }

  @ConcurrentTest
  void threePodsCompactOneTableAndOneOfThemIsKilled() {
    LanceData large = Lance.V13.create(Place.onMinio(), 10);
    IntStream.range(1, 18).forEach(fragment -> large.append(10 * fragment, 10));
    large.index("BTREE").delete("id % 10 = 0");
    List<String> rows = large.read();
    List<String> answers = large.query();
    Tenant tenant = Installation.CLUSTER.newTenant();
    try (Gate gate = new Gate()) {
      tenant.secret(Relay.secret(gate.endpoint()));
      tenant.maintainedTable(large.place(), "compaction: {targetRowsPerFragment: 30, workers: 3}");

      String run = tenant.start("Compaction");
      eventually().until(() -> gate.held() >= 3 && runningPods(tenant).size() == 3);
      tenant.kubectl("delete", "pod", runningPods(tenant).get(0), "--grace-period=1").succeeded();
      gate.open();

      MaintenanceRunStatus status =
          tenant.await(MaintenanceRun.class, run, Reason.COMPLETED).getStatus();
      assertThat(status.attempt().number()).isEqualTo(1);
      assertThat(status.result().get("tasksUnfinished").asInt(-1)).isZero();
      assertThat(status.result().get("fragmentsRemoved").asInt()).isEqualTo(18);
      assertThat(tenant.list(Job.class))
          .extracting(
              job -> job.getStatus().getCompletedIndexes() + " " + job.getStatus().getFailed())
          .contains("0-2 1");
      eventually().until(() -> tenant.get(LanceTable.class, "t").getStatus().fragmentCount() == 6);
      assertThat(large.read()).isEqualTo(rows);
      assertThat(large.query()).isEqualTo(answers);

      tenant.run("Compaction");
      assertThat(tenant.list(Job.class)).as("none for the run with nothing to do").hasSize(3);
    }
  }

  private static List<String> runningPods(Tenant tenant) {
    return tenant.list(Pod.class).stream()
        .filter(pod -> pod.getStatus().getPhase().equals("Running"))
        .map(pod -> pod.getMetadata().getName())
        .toList();
  }

  @ConcurrentTest
  void allRanksOfAnIndexedJobReadOneVersionWhileTheTableMovesOn() throws IOException {
    Tenant tenant = Installation.CLUSTER.newTenant();
    tenant.secret(Relay.secret());
    tenant.table("docs", data.place(), "");
    // One rank at a time, so that there are commits between their starts. The script is not here.
    Example.TRAINING_JOB.apply(
        tenant,
        Map.of(
            "parallelism: 3", "parallelism: 1",
            "registry.example/pylance", "localhost/squire:dev",
            "- python", "- sh",
            "- /app/train.py",
                "- -c\n        - echo rank $JOB_COMPLETION_INDEX reads version $DOCS_VERSION"));
    tenant.await(ReaderLease.class, "run-17", Reason.GRANTED);

    eventually()
        .until(
            () -> {
              data.append(1000, 1);
              return tenant.get(Job.class, "run-17").getStatus().getCompletionTime() != null;
            });

    assertThat(tenant.kubectl("logs", "--selector=job-name=run-17").succeeded().out().lines())
        .containsExactlyInAnyOrder(
            "rank 0 reads version 5", "rank 1 reads version 5", "rank 2 reads version 5");
  }

  @ConcurrentTest
  @EnabledIfEnvironmentVariable(
      named = "NODE_DIRECTORY",
      matches = ".+",
      disabledReason = "Only dev/node shares this machine's directories")
  void aTableOnAVolumeIsLeasedCompactedAndCleaned() {
    LanceData local = Lance.V13.create(new Place(LAKE + "/t.lance"), 10).appendOneByOne(100, 4);
    List<String> rows = local.read();
    Child.start(new ProcessBuilder("chown", "-R", "65532", LAKE.toString()))
        .await(Cluster.PATIENCE)
        .succeeded();
    Tenant tenant = Installation.CLUSTER.newTenant();
    claimTheLake(tenant);
    tenant.maintainedTable(
        "file:///lake/t.lance", "cleanup: {" + Tenant.CLEANUP_NOW + "}, compaction: {}");
    tenant.lease("reader", "version: 2");

    tenant.run("Compaction");
    tenant.run("Cleanup");

    assertThat(local.place().versions()).containsExactly(2L, local.version());
    assertThat(local.read()).isEqualTo(rows);
  }

  @ConcurrentTest
  void aWorkerWithTooLittleMemoryIsReportedAndCleanupStillRuns() {
    Tenant tenant = Installation.tenantOf(data);
    tenant.edit(RetentionPolicy.class, "p", "worker: {resources: {limits: {memory: 48Mi}}}");

    String compaction = tenant.start("Compaction");

    assertThat(tenant.message(MaintenanceRun.class, compaction, Reason.OUT_OF_MEMORY))
        .contains("limits.memory");
    assertThat(tenant.message(LanceTable.class, "t", Reason.OUT_OF_MEMORY)).contains(compaction);
    eventually()
        .until(
            () -> tenant.get(MaintenanceRun.class, compaction).getStatus().attempt().number() > 1);
    tenant.edit(RetentionPolicy.class, "p", "worker: null, compaction: null");
    tenant.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(5L);
  }

  @ConcurrentTest
  void aWorkerWithMemoryForJavaButNotForItsEngineSaysSoAndIsTriedAgain() {
    LanceData wide =
        Lance.V13
            .at(Place.onMinio())
            .create(60, Map.of("wide", true))
            .perform("append", Map.of("from", 60, "count", 60, "wide", true));
    List<String> rows = wide.read();
    Tenant tenant = Installation.tenantOf(wide);
    tenant.edit(RetentionPolicy.class, "p", "worker: {resources: {limits: {memory: 150Mi}}}");

    String compaction = tenant.start("Compaction");

    tenant.await(MaintenanceRun.class, compaction, Reason.OUT_OF_MEMORY);
    tenant.edit(RetentionPolicy.class, "p", "worker: null");
    assertThat(tenant.kubectl("logs", "--selector=" + Api.RUN_LABEL).succeeded().out())
        .as("from the Java that outlived it")
        .contains("EngineFailed");
    tenant.await(MaintenanceRun.class, compaction, Reason.COMPLETED);
    assertThat(wide.read()).isEqualTo(rows);
  }

  @ConcurrentTest
  void aWorkerThatCannotBeScheduledIsReportedAndHoldsUpNoCleanup() {
    Tenant tenant = Installation.tenantOf(data);
    tenant.edit(RetentionPolicy.class, "p", "worker: {nodeSelector: {pool: absent}}");

    String compaction = tenant.start("Compaction");

    assertThat(tenant.message(MaintenanceRun.class, compaction, Reason.UNSCHEDULABLE))
        .contains("node affinity/selector");
    tenant.edit(RetentionPolicy.class, "p", "worker: null");
    tenant.run("Cleanup");
    tenant.await(LanceTable.class, "t", Reason.UNSCHEDULABLE);
    tenant.resource(MaintenanceRun.class, compaction).delete();
  }

  @ConcurrentTest
  void aWorkerThatOverrunsIsStoppedAndAJobThatIsRefusedIsNamed() {
    Tenant tenant = Installation.tenantOf(data);
    tenant.edit(RetentionPolicy.class, "p", "cleanup: {settle: 60s}, worker: {timeout: 5s}");

    String cleanup = tenant.start("Cleanup");

    tenant.await(LanceTable.class, "t", Reason.TIMED_OUT);
    tenant.edit(RetentionPolicy.class, "p", "worker: {labels: {team: 'not a label'}}");
    assertThat(tenant.message(MaintenanceRun.class, cleanup, Reason.NOT_STARTED))
        .contains("not a label");
    eventually().until(() -> tenant.list(Pod.class).isEmpty());
  }

  @ConcurrentTest
  void deletingARunStopsItsWorker() {
    Tenant tenant = Installation.tenantOf(data);
    tenant.edit(RetentionPolicy.class, "p", "cleanup: {settle: 60s}");
    String run = tenant.start("Cleanup");
    Schedules.awaitSettling(tenant, run);
    Set<String> files = data.place().lanceObjects().keySet();

    tenant.resource(MaintenanceRun.class, run).delete();

    eventually().until(() -> tenant.list(Pod.class).isEmpty() && tenant.list(Job.class).isEmpty());
    assertThat(data.place().lanceObjects().keySet())
        .as("the files that it was about to remove")
        .isEqualTo(files);
  }

  @ConcurrentTest
  void deletingANamespaceInTheMiddleOfARunLeavesNothingStuck() {
    List<String> rows = data.read();
    Tenant tenant = Installation.tenantOf(data);
    tenant.pod("reader", "t@2", "schedulingGates: [{name: squire.dev/lease}]");
    eventually().until(() -> tenant.kubectl("logs", "reader").out().contains("version"));
    tenant.edit(RetentionPolicy.class, "p", "cleanup: {settle: 60s}");
    Schedules.awaitSettling(tenant, tenant.start("Cleanup"));

    Installation.CLUSTER
        .kubectl("delete", "namespace", tenant.namespace(), "--timeout=3m")
        .succeeded();

    assertThat(Tables.pinned(data)).isEmpty();
    assertThat(data.read()).isEqualTo(rows);
  }

  private static void claimTheLake(Tenant tenant) {
    String volume = "lake-" + UUID.randomUUID();
    String shared = "storageClassName: '', accessModes: [ReadWriteMany], ";
    tenant.create(
        PersistentVolume.class,
        volume,
        shared
            + "capacity: {storage: 1Gi}, hostPath: {path: '"
            + LAKE
            + "', type: DirectoryOrCreate}");
    tenant.create(
        PersistentVolumeClaim.class,
        "lake",
        shared + "resources: {requests: {storage: 1Gi}}, volumeName: " + volume);
  }
}

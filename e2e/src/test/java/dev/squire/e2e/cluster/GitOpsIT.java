package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.Sizes;
import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.Status;
import dev.squire.api.UsageStatus;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.MetadataWriter;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Tools;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.client.CustomResource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Flux and Argo CD rely on. */
@OnSharedCluster
@Tag("slow")
class GitOpsIT {
  private static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          LanceDatabase.class,
          LanceTable.class,
          RetentionPolicy.class,
          ReaderLease.class,
          MaintenanceRun.class);

  private final Cluster cluster = ControlPlane.shared().cluster();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Execution(ExecutionMode.CONCURRENT)
  void theWorstOrderConvergesAndApplyingItAgainChangesNothing(boolean serverSide)
      throws IOException {
    LanceData data = Tables.withVersions(3);
    Repository git = new Repository(cluster.newNamespace(), Tools.scratch("git"), serverSide);
    TestNamespace namespace = git.namespace();

    git.add("MaintenanceRun", "first", "tableRef: {name: t}, operation: Cleanup");
    git.add(
        "ReaderLease",
        "hold",
        "tableRef: {name: t}, version: 1, expiresAt: '2999-01-01T00:00:00+01:00'");
    assertInProgress(
        namespace.await(MaintenanceRun.class, "first", ConditionReason.TABLE_NOT_FOUND));
    assertInProgress(namespace.await(ReaderLease.class, "hold", ConditionReason.TABLE_NOT_READY));
    git.add(
        "LanceTable",
        "t",
        "uri: '%s', policyRef: {name: p}, storage: {secretRef: {name: lake}}, leaseNamespaces: []"
            .formatted(data.place()));
    assertInProgress(namespace.await(LanceTable.class, "t", ConditionReason.SECRET_NOT_FOUND));
    git.add(
        "RetentionPolicy",
        "p",
        "cleanup: {schedule: '@yearly', %s}, compaction: {maxBytesPerRun: 1024Mi}"
            .formatted(TestNamespace.CLEANUP_NOW));
    namespace.secret(Minio.get().variables());

    assertCurrent(namespace.await(MaintenanceRun.class, "first", ConditionReason.COMPLETED));
    assertCurrent(namespace.await(ReaderLease.class, "hold", ConditionReason.GRANTED));
    assertCurrent(namespace.await(RetentionPolicy.class, "p", ConditionReason.VALID));
    assertCurrent(namespace.await(LanceTable.class, "t", ConditionReason.AVAILABLE));
    assertThat(data.place().versions()).containsExactly(1L, 3L);

    List<JsonNode> before = withoutStatus(namespace);
    git.apply();
    assertThat(withoutStatus(namespace)).isEqualTo(before);
    assertThat(everything(namespace))
        .hasSize(4)
        .allSatisfy(GitOpsIT::assertOnlyItsAuthorWroteTheSpec);
  }

  @ConcurrentTest
  void whatWaitingWillNotMendIsStalledUntilItIsMended() {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(1).append(500, 1));

    namespace.edit(RetentionPolicy.class, "p", "compaction: {schedule: '0 0 31 2 *'}");
    assertFailed(namespace.await(RetentionPolicy.class, "p", ConditionReason.INVALID_POLICY));
    assertFailed(namespace.await(LanceTable.class, "t", ConditionReason.INVALID_POLICY));
    assertThat(row(namespace, "rpol/p")).contains("False", "InvalidPolicy");
    assertThat(row(namespace, "ltab/t")).contains("False", "InvalidPolicy", "waiting for a fix");
    namespace.create(ReaderLease.class, "late", "tableRef: {name: t}, version: 9");
    assertFailed(namespace.await(ReaderLease.class, "late", ConditionReason.VERSION_GONE));

    namespace.edit(
        RetentionPolicy.class, "p", "compaction: {schedule: '@yearly', maxBytesPerRun: 1}");
    assertCurrent(namespace.await(RetentionPolicy.class, "p", ConditionReason.VALID));
    assertCurrent(namespace.await(LanceTable.class, "t", ConditionReason.AVAILABLE));

    assertFailed(
        namespace.await(
            MaintenanceRun.class, namespace.start("Compaction"), ConditionReason.BUDGET_TOO_SMALL));
    LanceTable table = namespace.await(LanceTable.class, "t", ConditionReason.BUDGET_TOO_SMALL);
    assertThat(kstatus(table)).as("a failed run must not hold up a rollout").isEmpty();
    assertThat(health(table)).startsWith("Degraded BudgetTooSmall");
    assertThat(row(namespace, "ltab/t")).contains("True", "BudgetTooSmall", "compaction at 2");
  }

  @ConcurrentTest
  void aTableTooLargeForTheOperatorIsMeasuredByItsWorker() throws IOException {
    LanceData data = Tables.withVersions(Place.onDisk(), 4);
    new MetadataWriter(data.place()).set("cursor/a:b", 3);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.lease("reader", "version: 1, holderIdentity: trainer");
    namespace.edit(RetentionPolicy.class, "p", "cursors: {prefix: cursor/}");
    UsageStatus byOperator = awaitUsage(namespace, "t", 2);
    assertThat(byOperator.holders())
        .extracting(UsageStatus.Holder::kind)
        .containsOnly("ReaderLease", "Cursor");
    UsageStatus.Holder trainer =
        byOperator.holders().stream()
            .filter(holder -> "trainer".equals(holder.holderIdentity()))
            .findAny()
            .orElseThrow();
    eventually()
        .untilAsserted(
            () ->
                assertThat(namespace.kubectl("get", "rlease/reader").out())
                    .containsPattern("trainer +" + Sizes.format(trainer.bytes())));

    Files.write(data.place().path().resolve("_squire/ballast"), new byte[17 << 20]);
    namespace.edit(RetentionPolicy.class, "p", "historyLimit: 4");
    UsageStatus tooLarge = awaitUsage(namespace, "t", 3);
    assertThat(tooLarge.message()).contains("16", "dryRun");
    assertThat(tooLarge.liveBytes()).isNull();

    String run = namespace.run("Cleanup, dryRun: true").getMetadata().getName();
    UsageStatus byWorker = awaitMeasurementAfterCleanup(namespace);
    assertThat(byWorker.message()).contains(run);
    assertThat(byWorker)
        .usingRecursiveComparison()
        .comparingOnlyFields(
            "liveBytes", "retainedBytes", "pinnedBytes", "reclaimableBytes", "holders")
        .ignoringFields("holders.since")
        .isEqualTo(byOperator);
    assertThat(byWorker.reclaimableVersions()).isOne();

    namespace.resource(MaintenanceRun.class, run).delete();
    namespace.edit(RetentionPolicy.class, "p", "historyLimit: 5");
    assertThat(awaitUsage(namespace, "t", 4))
        .extracting(UsageStatus::holders, UsageStatus::reclaimableBytes)
        .containsExactly(byWorker.holders(), null);
  }

  @ConcurrentTest
  void anEditShowsOnEachTableWhatItsNextCleanupThenRemoves() {
    LanceData data = Tables.withVersions(4);
    TestNamespace namespace = cluster.newNamespace();
    namespace.secret(Minio.get().variables());
    namespace.maintainedTable(data.place(), "cleanup: {schedule: '@yearly'}");
    namespace.table("other", Tables.withVersions(2).place(), "policyRef: {name: p}");
    namespace.lease("reader", "version: 1");
    assertThat(awaitUsage(namespace, "t", 1).reclaimableBytes()).isZero();

    namespace.edit(
        RetentionPolicy.class, "p", "suspend: true, cleanup: {" + TestNamespace.CLEANUP_NOW + "}");

    UsageStatus usage = awaitUsage(namespace, "t", 2);
    assertThat(usage.reclaimableVersions()).isEqualTo(2);
    assertThat(awaitUsage(namespace, "other", 2).reclaimableVersions()).isEqualTo(1);
    assertThat(usage.holders())
        .extracting(holder -> List.of(holder.kind(), holder.name(), holder.bytes()))
        .containsExactly(List.of("ReaderLease", namespace.name() + "/reader", usage.pinnedBytes()));
    assertThat(row(namespace, "ltab/t"))
        .contains(Sizes.format(usage.reclaimableBytes()), "suspended");
    assertThat(health(namespace.await(RetentionPolicy.class, "p", ConditionReason.VALID)))
        .startsWith("Suspended");
    assertThat(data.place().versions()).hasSize(4);

    assertThat(namespace.run("Cleanup").getStatus().result().get("bytesRemoved").asLong())
        .isEqualTo(usage.reclaimableBytes());
    assertThat(awaitMeasurementAfterCleanup(namespace))
        .extracting(UsageStatus::liveBytes, UsageStatus::holders, UsageStatus::reclaimableBytes)
        .containsExactly(usage.liveBytes(), usage.holders(), 0L);
  }

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Progressing | generation: 1                       |                          |
          Progressing | generation: 3                       | suspend: true            | Available
          Progressing | generation: 2, deletionTimestamp: x |                          | Available
          Suspended   | generation: 2                       | suspend: true            | Valid
          Healthy     | generation: 2                       | suspend: false           | Valid
          Healthy     | generation: 3                       | renewTime: x, version: 7 | Granted
          Progressing | generation: 3                       | renewTime: x, version: 8 | Granted
          Progressing | generation: 3                       | renewTime: x, tag: prod  | Granted
          Degraded    | generation: 2                       | renewTime: x             | Expired
          Healthy     | generation: 2                       | expiresAt: x             | Expired
          """)
  void argoCdJudgesMomentsThatAreHardToCatch(
      String expected, String metadata, String spec, String reason) {
    String condition = "{type: %s, status: '%s', reason: " + reason + ", message: m}";
    String conditions =
        Objects.equals(reason, "Expired")
            ? condition.formatted("Ready", "False") + ", " + condition.formatted("Stalled", "True")
            : condition.formatted("Ready", "True");
    String status =
        reason == null
            ? "observedGeneration: -1"
            : "observedGeneration: 2, grant: {selector: 'version:7'}, conditions: [%s]"
                .formatted(conditions);

    assertThat(
            ArgoHealth.of(
                "{metadata: {%s}, spec: {%s}, status: {%s}}"
                    .formatted(metadata, Objects.toString(spec, ""), status)))
        .startsWith(expected);
  }

  @ConcurrentTest
  void theHealthChecksJoinArgoCdsOtherSettings() throws IOException {
    TestNamespace argo = new TestNamespace(cluster, "argocd");
    argo.create(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {url: ours}}");
    Path directory = Tools.ROOT.resolve("deploy/argocd");

    cluster
        .kubectl("apply", "--server-side", "--field-manager=squire", "-k", directory.toString())
        .succeeded();

    String script = Files.readString(directory.resolve("health.lua"));
    assertThat(argo.get(ConfigMap.class, "argocd-cm").getData())
        .containsEntry("url", "ours")
        .satisfies(
            settings ->
                assertThat(KINDS)
                    .extracting(
                        kind ->
                            "resource.customizations.health.squire.dev_"
                                + HasMetadata.getKind(kind))
                    .allMatch(key -> script.equals(settings.get(key))));
  }

  /** A directory of manifests, all of which are applied whenever one is added. */
  private record Repository(TestNamespace namespace, Path directory, boolean serverSide) {
    void add(String kind, String name, String spec) throws IOException {
      Files.writeString(
          directory.resolve(name + ".yaml"),
          "apiVersion: squire.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n"
              .formatted(kind, name, spec));
      apply();
    }

    void apply() {
      namespace
          .kubectl("apply", "--server-side=" + serverSide, "-f", directory.toString())
          .succeeded();
    }
  }

  private static void assertOnlyItsAuthorWroteTheSpec(HasMetadata resource) {
    assertThat(resource.getMetadata().getGeneration()).isEqualTo(1);
    assertThat(resource.getMetadata().getManagedFields())
        .anyMatch(entry -> !entry.getManager().startsWith("kubectl"))
        .filteredOn(entry -> entry.getFieldsV1().getAdditionalProperties().containsKey("f:spec"))
        .extracting(ManagedFieldsEntry::getManager)
        .singleElement()
        .asString()
        .startsWith("kubectl");
  }

  private void assertCurrent(CustomResource<?, ? extends Status> resource) {
    assertThat(kstatus(resource)).isEmpty();
    assertThat(health(resource)).startsWith("Healthy");
  }

  private void assertInProgress(CustomResource<?, ? extends Status> resource) {
    assertThat(kstatus(resource)).containsExactly("Reconciling");
    assertThat(health(resource)).startsWith("Progressing");
  }

  private void assertFailed(CustomResource<?, ? extends Status> resource) {
    assertThat(kstatus(resource)).containsExactly("Stalled");
    assertThat(health(resource)).startsWith("Degraded");
  }

  /** Which of its two conditions are True, once the generation has been observed. */
  private static List<String> kstatus(CustomResource<?, ? extends Status> resource) {
    assertThat(resource.getStatus().observedGeneration())
        .isEqualTo(resource.getMetadata().getGeneration());
    return Stream.of(Condition.RECONCILING, Condition.STALLED)
        .filter(resource.getStatus()::holds)
        .toList();
  }

  private String health(HasMetadata resource) {
    return ArgoHealth.of(cluster.client().getKubernetesSerialization().asJson(resource));
  }

  private static String row(TestNamespace namespace, String resource) {
    return namespace.kubectl("get", resource, "--no-headers").succeeded().out();
  }

  private static List<HasMetadata> everything(TestNamespace namespace) {
    return KINDS.stream().<HasMetadata>flatMap(kind -> namespace.list(kind).stream()).toList();
  }

  /** All that an apply can change. The operator may write a status at any moment. */
  private List<JsonNode> withoutStatus(TestNamespace namespace) {
    List<JsonNode> all = new ArrayList<>();
    for (HasMetadata resource : everything(namespace)) {
      resource.getMetadata().setResourceVersion(null);
      resource
          .getMetadata()
          .getManagedFields()
          .removeIf(entry -> "status".equals(entry.getSubresource()));
      all.add(
          cluster
              .client()
              .getKubernetesSerialization()
              .convertValue(resource, ObjectNode.class)
              .without("status"));
    }
    return all;
  }

  private static UsageStatus awaitUsage(
      TestNamespace namespace, String table, int policyGeneration) {
    String reached = "--for=jsonpath={.status.usage.policyGeneration}=" + policyGeneration;
    namespace.kubectl("wait", reached, "lancetable/" + table, "--timeout=2m").succeeded();
    return namespace.get(LanceTable.class, table).getStatus().usage();
  }

  private static UsageStatus awaitMeasurementAfterCleanup(TestNamespace namespace) {
    Instant ended =
        namespace.list(MaintenanceRun.class).stream()
            .flatMap(run -> Stream.ofNullable(run.getStatus().completionTime()))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    return eventually()
        .until(
            () -> namespace.get(LanceTable.class, "t").getStatus().usage(),
            usage -> usage != null && usage.time().isAfter(ended));
  }
}

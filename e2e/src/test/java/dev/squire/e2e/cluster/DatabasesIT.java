package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceDatabaseStatus;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableSpec;
import dev.squire.api.LocalRef;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.naming.TableNames;
import dev.squire.store.ObjectStore;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** LanceDatabases over tables that LanceDB makes and drops. */
@OnSharedCluster
@Tag("slow")
class DatabasesIT {
  private final Cluster cluster = ControlPlane.shared().cluster();
  private final TestNamespace namespace = cluster.newNamespace();
  private final Place place = Place.onMinio();

  @ConcurrentTest
  void tablesAreFoundMaintainedAndLetGo() {
    LanceData acme = Tables.withVersions(place.sibling("Tenant_Acme.lance"), 3);
    Tables.withVersions(place.sibling("tmp_1.lance"), 1);
    namespace.create(RetentionPolicy.class, "p", "cleanup: {" + TestNamespace.CLEANUP_NOW + "}");
    createDatabase("policyRef: {name: p}, exclude: [tmp_*]");
    namespace.await(LanceTable.class, nameOf("Tenant_Acme"), ConditionReason.AVAILABLE);

    Tables.withVersions(place.sibling("eu/tenant.acme.lance"), 1);
    namespace.create(
        MaintenanceRun.class,
        "r",
        "tableRef: {name: %s}, operation: Cleanup".formatted(nameOf("Tenant_Acme")));
    JsonNode result =
        namespace.await(MaintenanceRun.class, "r", ConditionReason.COMPLETED).getStatus().result();
    long freed = result.get("bytesRemoved").asLong();
    eventually()
        .untilAsserted(
            () -> {
              assertThat(status().tables())
                  .isEqualTo(new LanceDatabaseStatus.Tables(2, 2, 0, 0, 0, 1, 0));
              assertThat(status().usage().liveBytes()).isPositive();
              assertThat(status().totals().bytesRemoved()).isEqualTo(freed).isPositive();
              assertThat(status().totals().requests()).isEqualTo(result.get("requests").asLong());
              assertThat(namespace.get(RetentionPolicy.class, "p").getStatus().tables())
                  .isEqualTo(2);
            });
    assertThat(acme.place().versions()).containsExactly(3L);

    acme.perform("drop", Map.of());
    namespace.awaitGone(LanceTable.class, nameOf("Tenant_Acme"));
    eventually().until(() -> status().tables().total() == 1 && status().tables().leaving() == 0);
    assertThat(status().totals().bytesRemoved()).isEqualTo(freed);
    assertThat(namespace.kubectl("get", "ldb").succeeded().out())
        .containsPattern("db +True +1 +0 ");
  }

  @ConcurrentTest
  void aWriteThatADropOvertookLeavesNoTableForLanceDbToList() {
    LanceData data = Tables.withVersions(place, 1);
    createDatabase("");
    namespace.await(LanceTable.class, nameOf("t"), ConditionReason.AVAILABLE);
    namespace.edit(LanceDatabase.class, "db", "suspend: true");
    namespace.await(LanceDatabase.class, "db", ConditionReason.AVAILABLE);
    data.perform("drop", Map.of());
    try (ObjectStore store = place.open()) {
      store.put("_squire/runs/late.json", new byte[1]);
    }
    assertThat(data.ask("listed", Map.of()).asBoolean()).isTrue();

    namespace.edit(LanceDatabase.class, "db", "suspend: false");

    namespace.await(LanceDatabase.class, "db", ConditionReason.NO_TABLES);
    eventually().until(() -> !data.ask("listed", Map.of()).asBoolean());
    assertThat(namespace.get(LanceTable.class, nameOf("t")).getSpec().suspend()).isFalse();
  }

  @ConcurrentTest
  void aSelectorAdmitsNamespacesAndNeitherATypoNorADeletionEndsALease() {
    LanceData data = Tables.withVersions(place, 2);
    TestNamespace readers = cluster.newNamespace();
    cluster.kubectl("label", "namespace", readers.name(), "reads=" + namespace.name()).succeeded();
    createDatabase(
        "leaseNamespaces: {matchLabels: {reads: %s}, matchExpressions: [{key: tier, operator: NotIn, values: [a, b]}]}"
            .formatted(namespace.name()));
    readers.create(
        ReaderLease.class,
        "l",
        "tableRef: {namespace: %s, name: %s}, version: 1".formatted(namespace.name(), nameOf("t")));
    readers.await(ReaderLease.class, "l", ConditionReason.GRANTED);

    namespace.edit(
        LanceDatabase.class, "db", "leaseNamespaces: {matchLabels: null, matchLabel: {a: b}}");

    assertThat(namespace.message(LanceDatabase.class, "db", ConditionReason.INVALID_DATABASE))
        .contains("has matchLabel where it needs matchLabels");
    assertThat(namespace.get(LanceTable.class, nameOf("t")).getSpec().leaseNamespaces())
        .containsExactly(readers.name());

    Map<String, Long> objects = place.lanceObjects();
    namespace.resource(LanceDatabase.class, "db").delete();
    namespace.await(LanceTable.class, nameOf("t"), ConditionReason.DELETING);
    assertThat(Tables.pinned(data)).containsExactly(1L);
    assertThat(place.lanceObjects()).isEqualTo(objects);

    readers.resource(ReaderLease.class, "l").delete();
    namespace.awaitGone(LanceTable.class, nameOf("t"));
    assertThat(Tables.pinned(data)).isEmpty();
    assertThat(place.versions()).containsExactly(1L, 2L);
  }

  @ConcurrentTest
  void aTableBeyondTheQuotaIsNamedAndARemovedFieldLeavesTheOthers() {
    Tables.withVersions(place.sibling("a.lance"), 1);
    Tables.withVersions(place.sibling("b.lance"), 1);
    String count = "count/lancetables.squire.dev";
    namespace.create(ResourceQuota.class, "q", "hard: {%s: 1}".formatted(count));
    namespace.editStatus(
        ResourceQuota.class, "q", "hard: {%1$s: 1}, used: {%1$s: 0}".formatted(count));
    eventually()
        .until(
            () -> namespace.get(ResourceQuota.class, "q").getStatus().getUsed().containsKey(count));
    namespace.create(RetentionPolicy.class, "p", "");
    createDatabase("policyRef: {name: p}");

    assertThat(namespace.message(LanceDatabase.class, "db", ConditionReason.UNHEALTHY_TABLES))
        .contains("1 of 2", "'b' (TableRejected)", "exceeded quota");
    assertThat(
            ArgoHealth.of(namespace.kubectl("get", "ldb", "db", "--output=json").succeeded().out()))
        .startsWith("Degraded");

    namespace.edit(LanceDatabase.class, "db", "policyRef: null, storage: {region: us-east-1}");
    namespace.await(LanceDatabase.class, "db", ConditionReason.AVAILABLE);
    LanceTableSpec spec = namespace.get(LanceTable.class, nameOf("a")).getSpec();
    assertThat(spec.policyRef()).isNull();
    assertThat(spec.storage())
        .isEqualTo(new LanceTableSpec.Storage(new LocalRef("lake"), null, "us-east-1"));
  }

  private void createDatabase(String moreSpec) {
    namespace.secret(Minio.get().variables());
    namespace.create(
        LanceDatabase.class,
        "db",
        "uri: '%s', storage: {secretRef: {name: lake}}, interval: 1s, %s"
            .formatted(place.sibling(""), moreSpec));
  }

  private LanceDatabaseStatus status() {
    return namespace.get(LanceDatabase.class, "db").getStatus();
  }

  private static String nameOf(String table) {
    return TableNames.inDatabase("db", table);
  }
}

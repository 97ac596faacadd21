package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.Environment;
import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.NoticeWriter;
import dev.squire.pin.Pin;
import dev.squire.store.ObjectStore;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestMethodOrder;

@OnSharedCluster
@TestMethodOrder(MethodOrderer.OrderAnnotation.class) // The longest go first.
class LeasesIT {
  private final Cluster cluster = ControlPlane.shared().cluster();

  @ConcurrentTest
  void aDamagedPinStaysWhileItsLeaseCannotHaveANewOne() {
    LanceData table = Tables.withVersions(2);
    TestNamespace owner = Tables.namespaceWith(ControlPlane.shared().cluster(), table);
    String key = owner.lease("reader", "version: 1").getStatus().pin().orElseThrow();
    owner.resource(LanceTable.class, "t").delete();
    owner.await(LanceTable.class, "t", ConditionReason.DELETING);

    try (ObjectStore store = table.place().open()) {
      store.put(key, new byte[0]);
    }

    assertThat(owner.message(ReaderLease.class, "reader", ConditionReason.TABLE_NOT_READY))
        .contains("version 1 stays");
    Core.cleanup(table.place());
    assertThat(table.atVersion(1).read()).hasSize(10);
  }

  @Order(1)
  @ConcurrentTest
  void aLeasedVersionSurvivesCleanupUntilItsLeaseIsDeleted() {
    LanceData data = Tables.withVersions(4);
    List<String> rows = data.atVersion(2).read();
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.create(ReaderLease.class, "reader", "tableRef: {name: t}, version: 2");
    namespace
        .kubectl("wait", "--for=condition=Ready", "readerlease/reader", "--timeout=2m")
        .succeeded();

    MaintenanceRun run = namespace.run("Cleanup");

    assertThat(run.getStatus().result().get("versionsRemoved").asInt()).isEqualTo(2);
    assertThat(data.place().versions()).containsExactly(2L, 4L);
    assertThat(data.atVersion(2).read()).isEqualTo(rows);
    eventually()
        .untilAsserted(
            () ->
                assertThat(namespace.get(LanceTable.class, "t").getStatus())
                    .extracting(
                        LanceTableStatus::latestVersion,
                        LanceTableStatus::versionCount,
                        LanceTableStatus::rowCount,
                        LanceTableStatus::activeLeases)
                    .containsExactly(4L, 2L, 10L, 1L));

    namespace.resource(ReaderLease.class, "reader").delete();
    eventually().until(() -> Tables.pinned(data).isEmpty());
    namespace.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(4L);
  }

  @ConcurrentTest
  void headTagAndTimeAreResolvedOnce() {
    LanceData data = Tables.withVersions(2).tag("prod").overwrite(0, 3);
    Instant then = Instant.now();
    data.overwrite(0, 4);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    assertThat(namespace.lease("tag", "tag: prod").getStatus().version()).isEqualTo(2);
    assertThat(
            namespace
                .lease("time", "asOf: '" + then.atOffset(ZoneOffset.ofHours(9)) + "'")
                .getStatus()
                .version())
        .isEqualTo(3);
    assertThat(namespace.lease("head", "").getStatus().version()).isEqualTo(4);

    data.overwrite(0, 5);
    namespace.renew("head", Instant.now());
    namespace
        .kubectl("wait", "--for=condition=Ready", "readerlease/head", "--timeout=2m")
        .succeeded();
    assertThat(namespace.get(ReaderLease.class, "head").getStatus().version()).isEqualTo(4);
  }

  @ConcurrentTest
  void aWritersLeaseKeepsEveryLaterVersion() {
    LanceData data = Tables.withVersions(4);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.lease("writer", "version: 2, retain: VersionAndLater");

    namespace.run("Cleanup");

    assertThat(data.place().versions()).containsExactly(2L, 3L, 4L);
  }

  @Order(1)
  @ConcurrentTest
  void aReaderWhoseClockIsYearsOffGetsItsLeaseAndLosesItByNotRenewing() {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    Map<String, Duration> offsets =
        Map.of("behind", Duration.ofDays(-3650), "ahead", Duration.ofDays(3650));
    offsets.forEach(
        (name, offset) ->
            namespace.lease(name, "version: 1, renewTime: '" + Instant.now().plus(offset) + "'"));
    assertThat(Tables.pins(data)).hasSize(2);

    offsets
        .keySet()
        .forEach(name -> namespace.edit(ReaderLease.class, name, "leaseDurationSeconds: 1"));
    offsets
        .keySet()
        .forEach(name -> namespace.await(ReaderLease.class, name, ConditionReason.EXPIRED));
    eventually().until(() -> Tables.pinned(data).isEmpty());
  }

  @ConcurrentTest
  void aLateRenewalGetsTheSameVersionIfItIsStillThere() {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.lease("reader", "");
    expire(namespace, "reader");
    data.overwrite(0, 1);

    namespace.edit(ReaderLease.class, "reader", "leaseDurationSeconds: 300");
    assertThat(
            namespace
                .await(ReaderLease.class, "reader", ConditionReason.GRANTED)
                .getStatus()
                .version())
        .isEqualTo(2);

    expire(namespace, "reader");
    eventually().until(() -> Tables.pinned(data).isEmpty());
    namespace.run("Cleanup");
    namespace.edit(ReaderLease.class, "reader", "leaseDurationSeconds: 300");
    namespace.await(ReaderLease.class, "reader", ConditionReason.VERSION_GONE);
    assertThat(Tables.pinned(data)).isEmpty();
  }

  @ConcurrentTest
  void aMoveThatFailsKeepsTheOldVersionUntilTheNewOneIsThere() {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.lease("reader", "version: 1");

    namespace.edit(ReaderLease.class, "reader", "version: 3");
    assertThat(namespace.message(ReaderLease.class, "reader", ConditionReason.VERSION_GONE))
        .contains("The pin on version 1 stays");
    namespace.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(1L, 2L);

    data.overwrite(0, 1);
    assertThat(
            namespace
                .await(ReaderLease.class, "reader", ConditionReason.GRANTED)
                .getStatus()
                .version())
        .isEqualTo(3);
    eventually().untilAsserted(() -> assertThat(Tables.pinned(data)).containsExactly(3L));
  }

  @ConcurrentTest
  void aLeaseWaitsForACleanupThatHasAnnouncedItsVersion() {
    LanceData data = Tables.withVersions(3);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    try (ObjectStore store = data.place().open()) {
      Table table = new Table(store, Environment.system());
      NoticeWriter cleanup = new NoticeWriter(table, new Ledger(table).establish(), "stalled");
      cleanup.write(table.versions(VersionId.MAIN).subList(0, 1));

      namespace.create(ReaderLease.class, "reader", "tableRef: {name: t}, version: 1");
      eventually()
          .untilAsserted(
              () ->
                  assertThat(
                          namespace.message(ReaderLease.class, "reader", ConditionReason.PENDING))
                      .contains("announced"));
      List<Pin> placed = Tables.pins(data);

      cleanup.withdraw();
      assertThat(
              namespace
                  .await(ReaderLease.class, "reader", ConditionReason.GRANTED)
                  .getStatus()
                  .pin())
          .contains(placed.get(0).key());
    }
  }

  @Order(1)
  @ConcurrentTest
  void aPinStaysForAsLongAsTheExpiryCannotBeRecorded() {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.lease("reader", "version: 1");
    String rule =
        "{apiVersion: admissionregistration.k8s.io/v1, kind: %s, metadata: {name: %s}, spec: {%s}}";
    String name = namespace.name();
    namespace.create(
        rule.formatted(
            "ValidatingAdmissionPolicy",
            name,
            """
            matchConstraints: {resourceRules: [
              {apiGroups: [squire.dev], apiVersions: ['*'], operations: [UPDATE], resources: [readerleases/status]}]},
            validations: [{expression: "request.namespace != '%s'"}]
            """
                .formatted(name)));
    namespace.create(
        rule.formatted(
            "ValidatingAdmissionPolicyBinding",
            name,
            "policyName: " + name + ", validationActions: [Deny]"));
    eventually()
        .untilAsserted(
            () ->
                assertThatThrownBy(
                        () -> namespace.editStatus(ReaderLease.class, "reader", "version: 1"))
                    .hasMessageContaining("denied"));

    namespace.edit(ReaderLease.class, "reader", "leaseDurationSeconds: 1");

    // More often than the SDK would try by default.
    long before = ServerCounters.denials(cluster, name);
    eventually()
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> ServerCounters.denials(cluster, name) >= before + 7);
    assertThat(Tables.pinned(data)).containsExactly(1L);
    cluster.kubectl("delete", "validatingadmissionpolicybinding", name).succeeded();
    namespace.await(ReaderLease.class, "reader", ConditionReason.EXPIRED);
    eventually().until(() -> Tables.pinned(data).isEmpty());
  }

  @ConcurrentTest
  void aPinThatSomeoneReleasesIsPlacedAgain() {
    LanceData data = Tables.withVersions(2);
    Tables.namespaceWith(cluster, data).lease("reader", "version: 1");
    Pin first = Tables.pins(data).get(0);

    Squire.run("pins", data.place(), "--release", first.id()).succeeded();

    eventually()
        .untilAsserted(() -> assertThat(Tables.pins(data)).singleElement().isNotEqualTo(first));
  }

  @ConcurrentTest
  void aVersionThatOthersRemoveIsLostForGood() {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.edit(LanceTable.class, "t", "tagLeasedVersions: false");
    namespace.lease("reader", "version: 1");

    data.cleanup();

    namespace.await(ReaderLease.class, "reader", ConditionReason.LOST);
    namespace.edit(ReaderLease.class, "reader", "version: 2");
    namespace.await(ReaderLease.class, "reader", ConditionReason.LOST);
    eventually().until(() -> Tables.pinned(data).isEmpty());
  }

  @ConcurrentTest
  void aTableMadeAgainLosesItsLeases() throws IOException {
    LanceData data = Tables.withVersions(Place.onDisk(), 2);
    Place other = Tables.withVersions(Place.onDisk(), 2).place();
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.lease("reader", "version: 1");

    Files.move(data.place().path(), data.place().sibling("dropped").path());
    Files.move(other.path(), data.place().path());

    namespace.await(ReaderLease.class, "reader", ConditionReason.LOST);
  }

  @ConcurrentTest
  void aLeasedVersionSurvivesAWritersAutoCleanupAndTheTableWarns() {
    LanceData data = Tables.withVersions(2);
    List<String> rows = data.atVersion(1).read();
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.await(LanceTable.class, "t", ConditionReason.AUTO_CLEANUP_OFF);
    namespace.lease("reader", "version: 1");

    Lance.V7
        .at(data.place())
        .config(Map.of("lance.auto_cleanup.interval", "1", "lance.auto_cleanup.older_than", "0s"));
    data.appendOneByOne(1000, 3);

    assertThat(data.atVersion(1).read()).isEqualTo(rows);
    assertThat(
            namespace
                .await(LanceTable.class, "t", ConditionReason.AUTO_CLEANUP_ON)
                .getStatus()
                .holds(Condition.RIVAL_CLEANER))
        .isTrue();
    assertThat(namespace.warning("t", ConditionReason.AUTO_CLEANUP_ON))
        .contains("lance.auto_cleanup.interval");

    namespace.resource(ReaderLease.class, "reader").delete();
    eventually().until(() -> Tables.pinned(data).isEmpty());
    data.appendOneByOne(2000, 2);
    assertThat(data.place().versions())
        .as("without the lease, the writer's cleanup")
        .doesNotContain(1L);
  }

  @Order(1)
  @ConcurrentTest
  void aLeaseFollowsAStandardLease() {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    Runnable renew =
        () ->
            namespace.edit(
                Lease.class,
                "leader",
                "leaseDurationSeconds: 300, renewTime: '"
                    + DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'")
                        .format(Instant.now().atOffset(ZoneOffset.UTC))
                    + "'");
    namespace.create(Lease.class, "leader", "leaseDurationSeconds: 60");
    namespace.lease("reader", "version: 1, leaseRef: {name: leader}");
    namespace.edit(Lease.class, "leader", "leaseDurationSeconds: 1");

    namespace.await(ReaderLease.class, "reader", ConditionReason.EXPIRED);
    renew.run();
    namespace.await(ReaderLease.class, "reader", ConditionReason.GRANTED);
  }

  @ConcurrentTest
  void aFixedHoldLastsUntilItsTimeAndIsNotDeleted() {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(1));
    namespace.lease("hold", "leaseDurationSeconds: 1, expiresAt: '2099-01-01T00:00:00Z'");

    Instant end = Instant.now().plusSeconds(3);
    namespace.edit(ReaderLease.class, "hold", "expiresAt: '" + end + "'");

    namespace.await(ReaderLease.class, "hold", ConditionReason.EXPIRED);
    assertThat(Instant.now()).isAfter(end);
  }

  @ConcurrentTest
  void anotherNamespaceNeedsTheTablesConsent() {
    LanceData data = Tables.withVersions(2);
    TestNamespace owner = Tables.namespaceWith(cluster, data);
    TestNamespace guest = cluster.newNamespace();
    guest.create(
        ReaderLease.class,
        "reader",
        "tableRef: {name: t, namespace: " + owner.name() + "}, version: 1");
    assertThat(guest.message(ReaderLease.class, "reader", ConditionReason.TABLE_NOT_READY))
        .contains("leaseNamespaces");
    assertThat(Tables.pinned(data)).isEmpty();

    owner.edit(LanceTable.class, "t", "leaseNamespaces: [" + guest.name() + "]");
    guest.await(ReaderLease.class, "reader", ConditionReason.GRANTED);
    owner.run("Cleanup");

    assertThat(data.place().versions()).containsExactly(1L, 2L);
  }

  private static void expire(TestNamespace namespace, String lease) {
    namespace.edit(ReaderLease.class, lease, "leaseDurationSeconds: 1");
    namespace.await(ReaderLease.class, lease, ConditionReason.EXPIRED);
  }
}

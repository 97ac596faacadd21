package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.CursorStatus;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.MetadataWriter;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/**
 * Cursors, promotion, restore and clones, as the operator sees to them. Clones are made on disk:
 * LanceDB drops the storage options when it clones, and would ask AWS for the bucket's region.
 */
@OnSharedCluster
@Tag("slow")
class HistoryOperationsIT {
  private final Cluster cluster = ControlPlane.shared().cluster();

  @ConcurrentTest
  void aCursorKeepsItsVersionsIsWarnedOfAndIsLetGoInTheEnd() {
    LanceData data = Tables.withVersions(4);
    MetadataWriter writer = new MetadataWriter(data.place());
    writer.set("cursor/feed", "latest");
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.edit(RetentionPolicy.class, "p", "cursors: {prefix: cursor/, maxLag: 30d}");

    assertThat(namespace.message(LanceTable.class, "t", ConditionReason.INVALID_CURSOR))
        .contains("cursor/feed");
    assertThat(
            namespace.message(
                MaintenanceRun.class, namespace.start("Cleanup"), ConditionReason.REFUSED))
        .contains("cursor/feed");

    writer.set("cursor/feed", 3);
    CursorStatus cursor =
        namespace
            .await(LanceTable.class, "t", ConditionReason.WITHIN_LAG)
            .getStatus()
            .cursors()
            .get(0);
    assertThat(cursor)
        .extracting(CursorStatus::key, CursorStatus::version, CursorStatus::lagVersions)
        .containsExactly("cursor/feed", 3L, 3L);
    namespace.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(3L, 4L, 5L, 6L);
    assertThat(
            MetricsScrape.from(ControlPlane.shared().operator())
                .of(namespace, "squire_table_cursor_lag_versions", "cursor/feed"))
        .isEqualTo(3);

    // The limit comes with the clock alone, while the table stays as it is.
    long maxLag = Duration.between(cursor.behindSince(), Instant.now()).toSeconds() + 20;
    namespace.edit(RetentionPolicy.class, "p", "cursors: {maxLag: %ds}".formatted(maxLag));
    assertThat(namespace.warning("t", ConditionReason.CURSOR_LAGGING)).contains("cursor/feed");
    namespace.await(LanceTable.class, "t", ConditionReason.CURSOR_ABANDONED);
    namespace.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(6L);
  }

  @ConcurrentTest
  void cleanupWaitsForPromotion() {
    LanceData data = Lance.V7.create(Place.onMinio(), 10);
    MetadataWriter writer = new MetadataWriter(data.place());
    writer.append(100, "offset", 7);
    data.append(101, 1);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.edit(RetentionPolicy.class, "p", "promotion: {}");

    namespace.run("Cleanup");
    assertThat(data.place().versions()).contains(2L);

    String always = "{when: {versions: 1, minInterval: 0s}}";
    namespace.edit(RetentionPolicy.class, "p", "cleanup: %1$s, promotion: %1$s".formatted(always));
    eventually().untilAsserted(() -> assertThat(data.place().versions()).containsExactly(4L));
    assertThat(writer.metadata()).containsEntry("offset", "7");
    assertThat(namespace.run("Promotion").getStatus().attempt()).isNull();
  }

  @ConcurrentTest
  void aRestoreNeedsNoPolicyAndIsHarmlessTheSecondTime() {
    LanceData data = Tables.withVersions(3);
    List<String> first = data.atVersion(1).read();
    TestNamespace namespace = cluster.newNamespace();
    namespace.secret(Minio.get().variables());
    namespace.table("t", data.place(), "");
    String restore = "Restore, restore: {version: 1, expectedHead: 3}";

    namespace.run(restore);
    assertThat(data.read()).isEqualTo(first);

    data.append(900, 1);
    String again = namespace.start(restore);
    eventually().until(() -> namespace.get(MaintenanceRun.class, again).getStatus().finished());
    assertThat(data.place().versions()).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @ConcurrentTest
  void autoCleanupIsDisabledOnRequestAndNothingElseIsTouched() {
    LanceData data = Tables.withVersions(1);
    Lance.V7
        .at(data.place())
        .config(
            Map.of(
                "lance.auto_cleanup.interval",
                "1000",
                "lance.auto_cleanup.older_than",
                "14days",
                "team",
                "search"));
    TestNamespace namespace = cluster.newNamespace();
    namespace.secret(Minio.get().variables());
    namespace.table("t", data.place(), "");
    namespace.await(LanceTable.class, "t", ConditionReason.AUTO_CLEANUP_ON);
    assertThat(namespace.list(MaintenanceRun.class)).isEmpty();

    namespace.edit(LanceTable.class, "t", "autoCleanup: Disable");

    namespace.await(LanceTable.class, "t", ConditionReason.AUTO_CLEANUP_OFF);
    assertThat(new MetadataWriter(data.place()).config()).isEqualTo(Map.of("team", "search"));
  }

  @ConcurrentTest
  void aForeignCloneIsPinnedWithItsSourcesConsentAndThePinOutlastsItsLanceTable()
      throws IOException {
    LanceData source = Tables.withVersions(Place.onDisk(), 2);
    Place place = source.place().sibling("clone.lance");
    source.perform("clone", Map.of("target", place.uri()));
    LanceData clone = Lance.V13.at(place).append(900, 1);
    List<String> rows = clone.read();
    source.overwrite(500, 1);
    TestNamespace lender = Tables.namespaceWith(cluster, source);
    TestNamespace borrower = Tables.namespaceWith(cluster, clone);

    assertThat(borrower.message(LanceTable.class, "t", ConditionReason.NOT_ALLOWED))
        .contains("leaseNamespaces")
        .doesNotContain(lender.name());
    assertThat(Tables.pins(source)).isEmpty();

    lender.edit(LanceTable.class, "t", "leaseNamespaces: [%s]".formatted(borrower.name()));
    borrower.await(LanceTable.class, "t", ConditionReason.GRANTED);
    assertThat(Tables.pinned(source)).containsExactly(2L);

    Squire.run("pins", source.place(), "--release", Tables.pins(source).get(0).id()).succeeded();
    eventually().until(() -> Tables.pinned(source).equals(List.of(2L)));

    Path away = source.place().path().resolveSibling("away");
    Files.move(source.place().path(), away);
    borrower.await(LanceTable.class, "t", ConditionReason.PENDING);
    Files.move(away, source.place().path());
    lender.await(LanceTable.class, "t", ConditionReason.AVAILABLE);

    borrower.kubectl("delete", "lancetable", "t").succeeded();
    lender.run("Cleanup");
    assertThat(source.place().versions()).containsExactly(2L, 3L);
    assertThat(clone.read()).isEqualTo(rows);
  }

  @ConcurrentTest
  void aCloneThatHasLostAnOldVersionSaysSoAndItsHeadIsStillSaved() {
    LanceData source = Tables.withVersions(Place.onDisk(), 1).append(100, 5);
    Place place = source.place().sibling("clone.lance");
    source.perform("clone", Map.of("target", place.uri())).delete("id < 100");
    LanceData clone = Lance.V13.at(place).delete("id < 100");
    Squire.cleanupNow(source.place()).succeeded();
    source.overwrite(500, 1);
    TestNamespace namespace = Tables.namespaceWith(cluster, source);

    namespace.table("clone", place, "");

    assertThat(
            namespace
                .await(LanceTable.class, "clone", ConditionReason.VERSION_GONE)
                .getStatus()
                .holds(Condition.READY))
        .isTrue();
    namespace.run("Cleanup");
    assertThat(source.place().versions()).containsExactly(3L, 4L);
    assertThat(clone.read()).hasSize(5);
  }
}

package dev.squire.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the API server turns away by itself. */
@OnSharedCluster
class ValidationIT {
  private static final Cluster CLUSTER = ControlPlane.shared().cluster();
  private static final Tenant TENANT = CLUSTER.newTenant();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      LanceTable      | uri: 'gs://lake/t.lance'                                         | must be s3://
      LanceTable      | uri: db/t.lance                                                  | absolute path
      LanceTable      | policyRef: {name: p}                                             | spec.uri: Required
      LanceTable      | uri: /t, storage: {endpoint: 'minio:9000'}                       | must be a URL
      LanceTable      | uri: /t, storage: {endpoint: 'https://me:pw@minio'}              | without credentials
      LanceTable      | uri: /t, acceptUnclassified: ['--dry-run']                       | acceptUnclassified
      RetentionPolicy | cleanup: {schedule: '0 0 2 * * *'}                               | five cron fields
      RetentionPolicy | cleanup: {schedule: 'TZ=UTC 0 2 * * *'}                          | spec.timeZone
      RetentionPolicy | cleanup: {keep: {within: 7 days}}                                | such as 90s
      RetentionPolicy | cleanup: {keep: {last: 99999999999}}                             | keep.last
      RetentionPolicy | indexing: {when: {minInterval: 1h}}                              | at least one of versions
      RetentionPolicy | compaction: {maxBytesPerRun: 20GB}                               | such as 500Mi
      RetentionPolicy | compaction: {maxBytesPerRun: 0}                                  | such as 500Mi
      RetentionPolicy | rowExpiry: {olderThan: 30d}                                      | column: Required
      MaintenanceRun  | tableRef: {name: t}, operation: Restore                          | needs spec.restore
      MaintenanceRun  | tableRef: {name: t}, operation: Restore, restore: {version: 1}   | expectedHead: Required
      MaintenanceRun  | tableRef: {name: t}, operation: Restore, restore: {expectedHead: 2} | exactly one of version
      MaintenanceRun  | tableRef: {name: t}, operation: Cleanup, verify: {indexes: true} | only operation Verify
      MaintenanceRun  | tableRef: {name: t}, operation: Compaction, rebuild: {}          | only operation Indexing
      MaintenanceRun  | tableRef: {name: t}, operation: Indexing, rebuild: {indexes: []} | at least 1
      MaintenanceRun  | tableRef: {name: t}, operation: Indexing, rebuild: {indexes: ['']} | 1 to 256 characters
      ReaderLease     | tableRef: {name: t}, version: 1, tag: prod                       | at most one of version
      ReaderLease     | tableRef: {name: t}, version: 0                                  | spec.version
      ReaderLease     | tableRef: {name: t}, asOf: yesterday                             | spec.asOf
      ReaderLease     | tableRef: {name: t}, expiresAt: '2026-02-30T00:00:00Z'           | spec.expiresAt
      ReaderLease     | tableRef: {name: t}, expiresAt: '2026-02-01T00:00:00+99:00'      | spec.expiresAt
      ReaderLease     | tableRef: {name: t}, leaseRef: {name: l}, expiresAt: '2030-01-01T00:00:00Z' | at most one of renewTime
      MaintenanceRun  | tableRef: {name: t}, operation: Vacuum                           | Cleanup
      """)
  void aWrongSpecIsRejectedWithItsCure(String kind, String spec, String cure) {
    assertThatThrownBy(
            () ->
                TENANT.create(
                    "{apiVersion: squire.dev/v1alpha1, kind: %s, metadata: {name: wrong}, spec: {%s}}"
                        .formatted(kind, spec)))
        .hasMessageContaining(cure);
  }

  @Test
  void whatAResourceIsAboutCannotChange() {
    TENANT.create(LanceTable.class, "fixed", "uri: /a");
    TENANT.create(ReaderLease.class, "fixed", "tableRef: {name: a}");
    TENANT.create(
        MaintenanceRun.class, "fixed", "tableRef: {name: a}, operation: Cleanup, dryRun: true");

    assertThatThrownBy(() -> TENANT.edit(LanceTable.class, "fixed", "uri: /b"))
        .hasMessageContaining("immutable");
    assertThatThrownBy(
            () -> TENANT.edit(ReaderLease.class, "fixed", "tableRef: {namespace: other}"))
        .hasMessageContaining("immutable");
    assertThatThrownBy(() -> TENANT.edit(MaintenanceRun.class, "fixed", "dryRun: null"))
        .hasMessageContaining("immutable");
  }
}

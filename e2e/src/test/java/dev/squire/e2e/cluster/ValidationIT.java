package dev.squire.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the API server turns away by itself. */
@OnSharedCluster
class ValidationIT {
  private static final Cluster CLUSTER = ControlPlane.shared().cluster();
  private static final TestNamespace NAMESPACE = CLUSTER.newNamespace();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      LanceDatabase   | policyRef: {name: p}                                             | needs either uri
      LanceDatabase   | uri: /db, catalog: {endpoint: 'https://c'}                       | and not both
      LanceDatabase   | catalog: {endpoint: 'https://me:pw@c'}                           | without credentials
      LanceDatabase   | uri: db                                                          | absolute path
      LanceDatabase   | uri: /db, exclude: [/tmp_*]                                      | must be a glob
      LanceDatabase   | uri: /db, overrides: [{match: [a]}]                              | policyRef: Required
      LanceDatabase   | uri: /db, interval: 500ms                                        | at least 1s
      LanceTable      | uri: 'oss://lake/t.lance'                                        | must be s3://
      LanceTable      | uri: db/t.lance                                                  | absolute path
      LanceTable      | policyRef: {name: p}                                             | spec.uri: Required
      LanceTable      | uri: /t, storage: {endpoint: 'minio:9000'}                       | must be a URL
      LanceTable      | uri: /t, storage: {endpoint: 'https://me:pw@minio'}              | without credentials
      LanceTable      | uri: /t, managedVersioning: true, policyRef: {name: p}           | bypass the catalog
      LanceTable      | uri: /t, managedVersioning: true, autoCleanup: Disable           | bypass the catalog
      LanceTable      | uri: /t, acceptUnclassified: ['--dry-run']                       | acceptUnclassified
      RetentionPolicy | cleanup: {schedule: '0 0 2 * * *'}                               | five cron fields
      RetentionPolicy | cleanup: {schedule: 'TZ=UTC 0 2 * * *'}                          | spec.timeZone
      RetentionPolicy | cleanup: {keep: {within: 7 days}}                                | such as 90s
      RetentionPolicy | cleanup: {keep: {last: 99999999999}}                             | keep.last
      RetentionPolicy | indexing: {when: {minInterval: 1h}}                              | at least one of versions
      RetentionPolicy | compaction: {maxBytesPerRun: 20Gigs}                             | such as 500Mi
      RetentionPolicy | compaction: {maxBytesPerRun: 0}                                  | such as 500Mi
      RetentionPolicy | compaction: {maxBytesPerRun: 0Gi}                                | such as 500Mi
      RetentionPolicy | cleanup: {keep: {within: 7m}}                                    | m is minutes
      RetentionPolicy | cleanup: {orphanAge: 23h 59m}                                    | below 1d
      RetentionPolicy | cleanup: {settle: '0'}                                           | below 5s
      RetentionPolicy | cleanup: {keep: {within: 9999w}}                                 | 100 years
      RetentionPolicy | cleanup: {schedule: '61 * * * *'}                                | five cron fields
      RetentionPolicy | cleanup: {schedule: '0 0 * * monday'}                            | five cron fields
      RetentionPolicy | cleanup: {schedule: '*/0 * * * *'}                               | five cron fields
      RetentionPolicy | cleanup: {schedule: '@often'}                                    | five cron fields
      RetentionPolicy | timeZone: Europe/Pariss                                          | such as UTC
      RetentionPolicy | cursors: {prefix: ' '}                                           | such as cursor/
      RetentionPolicy | cursors: {prefix: c, maxLag: 0s}                                 | not zero
      RetentionPolicy | worker: {timeout: 500ms}                                         | at least 1s
      RetentionPolicy | worker: {resources: {limits: {memory: 1GB}}}                     | such as 512Mi
      RetentionPolicy | worker: {resources: {limits: {memory: 512mb}}}                   | such as 512Mi
      RetentionPolicy | worker: {resources: {requests: {memory: 512m}}}                  | thousandths
      RetentionPolicy | worker: {resources: {requests: {cpu: 2cores}}}                   | such as 2 or 500m
      LanceTable      | uri: /t, leaseNamespaces: [Team_A]                               | lower-case letters
      ReaderLease     | tableRef: {name: My_Table}                                       | lower-case letters
      ReaderLease     | tableRef: {name: t}, expiresAt: '2030-01-01'                     | such as 2030-01-01T00:00:00Z
      RetentionPolicy | rowExpiry: {olderThan: 30d}                                      | column: Required
      MaintenanceRun  | tableRef: {name: t}, operation: Restore                          | needs spec.restore
      MaintenanceRun  | tableRef: {name: t}, operation: Restore, restore: {version: 1}   | expectedHead: Required
      MaintenanceRun  | tableRef: {name: t}, operation: Restore, restore: {expectedHead: 2} | exactly one of version
      MaintenanceRun  | tableRef: {name: t}, operation: Cleanup, verify: {indexes: true} | only operation Verify
      MaintenanceRun  | tableRef: {name: t}, operation: Compaction, rebuild: {}          | only operation Indexing
      MaintenanceRun  | tableRef: {name: t}, operation: Indexing, rebuild: {indexes: []} | at least 1
      MaintenanceRun  | tableRef: {name: t}, operation: Indexing, rebuild: {indexes: ['']} | 1 to 256 characters
      ReaderLease     | tableRef: {name: t}, version: 1, tag: prod                       | at most one of version
      ReaderLease     | tableRef: {}                                                     | or both database and table
      ReaderLease     | tableRef: {database: d}                                          | or both database and table
      ReaderLease     | tableRef: {name: t, table: T}                                    | or both database and table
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
                NAMESPACE.create(
                    "{apiVersion: squire.dev/v1alpha1, kind: %s, metadata: {name: wrong}, spec: {%s}}"
                        .formatted(kind, spec)))
        .hasMessageContaining(cure);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "timeZone: utc",
        "timeZone: europe/paris",
        "timeZone: America/Argentina/Buenos_Aires",
        "timeZone: '+05:30'",
        "cleanup: {schedule: \"0\\t*/24 * JAN-jun,12 mon-fri\"}",
        "cleanup: {schedule: '*/60 * ? * 1/2'}",
        "cleanup: {keep: {within: 9m 60s}, orphanAge: 0.5w, settle: 5000ms, fullSweepInterval: 1w}",
        "cleanup: {keep: {within: 7m}, allowUnsafe: true}",
        "compaction: {maxBytesPerRun: 1GB}",
        "compaction: {maxBytesPerRun: 1.5 GiB}",
        "compaction: {maxBytesPerRun: 0.5Gi}",
        "worker: {resources: {limits: {memory: 1G, cpu: 2, example.com/gpu: 1}, requests: {cpu: 500m}}}"
      })
  void aPolicyAsPeopleWriteItIsTakenByTheApiServerAndByTheOperator(String spec) {
    String name = "p" + Integer.toHexString(spec.hashCode());
    NAMESPACE.create(RetentionPolicy.class, name, spec);
    assertThat(NAMESPACE.message(RetentionPolicy.class, name, ConditionReason.VALID))
        .contains("is valid");
  }

  @Test
  void whatAResourceIsAboutCannotChange() {
    NAMESPACE.create(LanceTable.class, "fixed", "uri: /a");
    NAMESPACE.create(ReaderLease.class, "fixed", "tableRef: {name: a}");
    NAMESPACE.create(
        MaintenanceRun.class, "fixed", "tableRef: {name: a}, operation: Cleanup, dryRun: true");

    assertThatThrownBy(() -> NAMESPACE.edit(LanceTable.class, "fixed", "uri: /b"))
        .hasMessageContaining("immutable");
    assertThatThrownBy(
            () -> NAMESPACE.edit(ReaderLease.class, "fixed", "tableRef: {namespace: other}"))
        .hasMessageContaining("immutable");
    assertThatThrownBy(() -> NAMESPACE.edit(MaintenanceRun.class, "fixed", "dryRun: null"))
        .hasMessageContaining("immutable");
  }
}

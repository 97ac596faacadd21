package dev.squire.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.ConditionReason;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Plugin;
import dev.squire.e2e.support.StreamedTable;
import dev.squire.e2e.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

/** A MemWAL in a bucket, under a RetentionPolicy and a ReaderLease. */
@OnSharedCluster
@Tag("slow")
class MemWalPolicyIT {
  private static final String RULES = TestNamespace.CLEANUP_NOW + ", orphanAge: 0s";

  @AfterAll
  static void killWriters() {
    StreamedTable.killWriters();
  }

  @ConcurrentTest
  void aPolicyCollectsWhatNoLeaseCoversAndAPlanSeesThatComing() throws IOException {
    Cluster cluster = ControlPlane.shared().cluster();
    Place place = Place.onMinio();
    StreamedTable table = StreamedTable.create(place, /* indexed= */ false);
    StreamedTable.Writer writer = table.openWriter();
    LongStream.rangeClosed(1, 4).forEach(writer::put);
    table.merge(1);
    TestNamespace namespace = cluster.newNamespace();
    namespace.secret(Minio.get().variables());
    namespace.maintainedTable(place, "cleanup: {" + RULES + "}");
    namespace.run("Cleanup");
    Path proposal =
        Files.writeString(
            Tools.scratch("plan").resolve("policy.yaml"),
            """
            apiVersion: squire.dev/v1alpha1
            kind: RetentionPolicy
            metadata: {name: p}
            spec: {cleanup: {%s, collectMemWal: true}}
            """
                .formatted(RULES));
    assertThat(
            Plugin.run(
                    "--kubeconfig",
                    cluster.kubeconfig(),
                    "-n",
                    namespace.name(),
                    "plan",
                    "-f",
                    proposal,
                    "-o",
                    "json")
                .exited(4)
                .number("bytes"))
        .isPositive();
    namespace.kubectl("apply", "-f", proposal.toString()).succeeded();
    namespace.await(RetentionPolicy.class, "p", ConditionReason.VALID);
    namespace.lease("scan", "");
    Supplier<List<Long>> scan = table.beginScan();
    table.merge(2);

    assertThat(namespace.run("Cleanup").getStatus().result().get("memWal").toString())
        .contains("\"generationsUnlisted\":1", "pin:" + namespace.name() + "/scan");
    namespace.run("Cleanup");
    assertThat(scan.get()).containsExactly(0L, 1L, 2L, 3L, 4L);

    namespace.resource(ReaderLease.class, "scan").delete();
    Cluster.eventually().until(() -> place.pins().isEmpty());
    namespace.run("Cleanup");
    namespace.run("Cleanup");
    assertThat(place.objects().keySet()).noneMatch(key -> key.contains("_gen_"));
    LongStream.rangeClosed(5, 6).forEach(writer::put);
    assertThat(table.beginScan().get()).hasSize(7);
  }
}

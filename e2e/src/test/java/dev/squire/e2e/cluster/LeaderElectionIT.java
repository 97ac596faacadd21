package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Tools;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Its operators serve a namespace of their own, which stays empty. */
@OnSharedCluster
@Tag("slow")
class LeaderElectionIT {
  private final Cluster cluster = ControlPlane.shared().cluster();
  private final Resource<Lease> lease = cluster.client().leases().withName("squire-leader");
  private final Map<String, String> settings =
      Map.of(
          "leader-election", "true",
          "namespaces", cluster.newNamespace().name(),
          "work-dir", Tools.scratch("runs").toString());

  @Test
  void theLeaseOfALeaderThatWasKilledIsGivenUpAndThatOfAPausedOneIsNot() {
    try (Operator first = new Operator(cluster, settings)) {
      eventually().until(() -> lease.get() != null);
      String paused = holder();
      first.signal("STOP");
      // Now it cannot lapse. A renewal that is under way is conditional, and fails.
      cluster
          .kubectl("patch", "lease/squire-leader", "--patch", "spec: {leaseDurationSeconds: 3600}")
          .succeeded();

      try (Operator second = new Operator(cluster, settings)) {
        assertThat(holder()).isEqualTo(paused);

        first.crash();
        first.start();

        eventually().until(() -> leads(first) != leads(second));
        assertThat(holder()).isNotEqualTo(paused);
      }
    } finally {
      lease.delete();
    }
  }

  private String holder() {
    return lease.get().getSpec().getHolderIdentity();
  }

  private static boolean leads(Operator operator) {
    return MetricsScrape.from(operator).series().get("squire_leader") == 1;
  }
}

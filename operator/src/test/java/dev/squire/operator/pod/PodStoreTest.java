package dev.squire.operator.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.operator.Fixtures;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

class PodStoreTest {
  private final PodStore store = new PodStore();

  @Test
  void keepsNothingOfAPodThatDoesNotLease() {
    store.put("key", Fixtures.resource(Pod.class, "web", "{spec: {}, status: {}}"));

    assertThat(store.size()).isZero();
  }

  @Test
  void keepsOnlyWhatLeasingNeeds() {
    store.put(
        "key",
        Fixtures.resource(
            Pod.class,
            "reader",
            """
        metadata: {annotations: {squire.dev/lease: docs, other: large}, labels: {app: reader}}
        spec: {containers: [{name: main}], schedulingGates: [{name: other}]}
        status: {phase: Pending, message: long}
        """));

    assertThat(Fixtures.JSON.asJson(store.get("key")))
        .contains("squire.dev/lease", "schedulingGates", "Pending")
        .doesNotContain("large", "labels", "containers", "long");
  }
}

package dev.squire.operator.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.squire.api.LanceTable;
import dev.squire.operator.Fixtures;
import org.junit.jupiter.api.Test;

class ShallowCloningTest {
  @Test
  void whatAPassDoesToItsCloneLeavesTheCachedResourceAlone() {
    LanceTable cached =
        Fixtures.resource(
            LanceTable.class, "t", "{spec: {uri: 's3://lake/t'}, status: {observedGeneration: 1}}");
    String before = Fixtures.JSON.asJson(cached);

    LanceTable clone = new ShallowCloning(new ObjectMapper()).clone(cached);
    assertThat(Fixtures.JSON.asJson(clone)).isEqualTo(before);
    clone.setStatus(null);
    clone.addFinalizer("squire.dev/pins");
    clone.getMetadata().setResourceVersion("99");
    clone.getMetadata().getLabels().put("a", "b");

    assertThat(Fixtures.JSON.asJson(cached)).isEqualTo(before);
  }
}

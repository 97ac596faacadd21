package dev.squire.operator;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Resources written as YAML, with what the API server would add. */
public final class Fixtures {
  public static final KubernetesSerialization JSON = new KubernetesSerialization();

  private Fixtures() {}

  public static <R extends HasMetadata> R resource(Class<R> kind, String name, String yaml) {
    R resource = JSON.unmarshal("---\n" + yaml, kind);
    ObjectMeta given = requireNonNullElse(resource.getMetadata(), new ObjectMeta());
    resource.setMetadata(
        given
            .edit()
            .withName(name)
            .withUid("uid-" + name)
            .withNamespace(requireNonNullElse(given.getNamespace(), "team"))
            .withGeneration(requireNonNullElse(given.getGeneration(), 1L))
            .build());
    return resource;
  }
}

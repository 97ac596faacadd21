package dev.squire.operator.kube;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/**
 * The SDK clones a resource for each pass, even one that ends at once, by writing and parsing its
 * JSON. That is a third of what a renewal costs. Squire's specs and statuses are records that
 * nobody changes, so a clone can share them.
 */
public final class ShallowCloning extends KubernetesSerialization {
  public ShallowCloning(ObjectMapper mapper) {
    super(mapper, /* searchClassloaders= */ false);
  }

  @Override
  @SuppressWarnings("unchecked") // The copy is of the same class.
  public <T> T clone(T resource) {
    return resource instanceof CustomResource<?, ?> ours ? (T) copy(ours) : super.clone(resource);
  }

  @SuppressWarnings("unchecked")
  private static <S, T> CustomResource<S, T> copy(CustomResource<S, T> resource) {
    CustomResource<S, T> copy;
    try {
      copy = resource.getClass().getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    copy.setMetadata(resource.getMetadata().edit().build());
    copy.setSpec(resource.getSpec());
    copy.setStatus(resource.getStatus());
    return copy;
  }
}

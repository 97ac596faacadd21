package dev.squire.operator.kube;

import static java.net.HttpURLConnection.HTTP_CONFLICT;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.HashMap;
import java.util.Map;

/** Writes that are safe to repeat, or to make from a stale copy. */
public final class Patches {
  private static final int CREATE_ATTEMPTS = 5;

  private Patches() {}

  /** Returns false if an object of that name exists. */
  public static boolean createIfAbsent(KubernetesClient client, HasMetadata resource) {
    for (int attempt = 1; ; attempt++) {
      try {
        client.resource(resource).create();
        return true;
      } catch (KubernetesClientException e) {
        if (e.getStatus() != null && "AlreadyExists".equals(e.getStatus().getReason())) {
          return false;
        }
        // Any other 409 is a lost race for the namespace's quota, and nothing was made.
        if (e.getCode() != HTTP_CONFLICT || attempt == CREATE_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /**
   * The API server's words for a write that it turned down.
   *
   * @throws KubernetesClientException the failure itself, if the write may have landed
   */
  public static String refusal(KubernetesClientException failure) {
    if (failure.getCode() / 100 != 4 || failure.getStatus() == null) {
      throw failure;
    }
    return failure.getStatus().getMessage();
  }

  /** Merges fields into a resource, on condition that it has not changed since it was read. */
  public static void merge(
      KubernetesClient client, HasMetadata resource, Map<String, ?> metadata, Map<String, ?> spec) {
    Map<String, Object> guarded = new HashMap<>(metadata);
    guarded.put("resourceVersion", resource.getMetadata().getResourceVersion());
    String patch =
        client.getKubernetesSerialization().asJson(Map.of("metadata", guarded, "spec", spec));
    client.resource(resource).patch(PatchContext.of(PatchType.JSON_MERGE), patch);
  }

  /** Deletes a resource, on condition that it has not changed since it was read. */
  public static void delete(KubernetesClient client, HasMetadata resource) {
    client
        .resource(resource)
        .lockResourceVersion(resource.getMetadata().getResourceVersion())
        .delete();
  }
}

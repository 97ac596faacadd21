package dev.squire.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The namespaces that the operator watches, read from the API server and never from a cache. */
public final class Scope {
  private final KubernetesClient client;
  private final List<String> namespaces;

  /** An empty list means every namespace. */
  public Scope(KubernetesClient client, List<String> namespaces) {
    this.client = client;
    this.namespaces = List.copyOf(namespaces);
  }

  /** Whether each kind takes more than one watch. */
  public boolean isSeveralNamespaces() {
    return namespaces.size() > 1;
  }

  public boolean isWholeCluster() {
    return namespaces.isEmpty();
  }

  public boolean includes(String namespace) {
    return isWholeCluster() || namespaces.contains(namespace);
  }

  /** Empty if it does not exist, or lies outside the scope. */
  public <R extends HasMetadata> Optional<R> get(Class<R> kind, String namespace, String name) {
    if (!includes(namespace)) {
      return Optional.empty();
    }
    return Optional.ofNullable(client.resources(kind).inNamespace(namespace).withName(name).get());
  }

  public <R extends HasMetadata> List<R> list(Class<R> kind, Map<String, String> fields) {
    if (namespaces.isEmpty()) {
      return client.resources(kind).inAnyNamespace().withFields(fields).list().getItems();
    }
    return namespaces.stream()
        .flatMap(
            namespace ->
                client
                    .resources(kind)
                    .inNamespace(namespace)
                    .withFields(fields)
                    .list()
                    .getItems()
                    .stream())
        .toList();
  }
}

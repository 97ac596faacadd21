package dev.squire.operator;

import dev.squire.api.Api;
import dev.squire.api.LanceTable;
import dev.squire.operator.kube.Names;
import dev.squire.operator.kube.Patches;
import dev.squire.operator.kube.Scope;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.util.List;
import java.util.Map;

/**
 * Takes the operator's finalizer off every LanceTable once the operator has been removed, since
 * nothing else ever would. Pins stay in storage: their readers may still be running.
 */
public final class Uninstall {
  private Uninstall() {}

  /** Takes the namespaces that the operator watched, or nothing for all of them. */
  public static void main(String[] namespaces) {
    try (KubernetesClient client = new KubernetesClientBuilder().build()) {
      for (LanceTable table :
          new Scope(client, List.of(namespaces)).list(LanceTable.class, Map.of())) {
        if (table.removeFinalizer(Api.PINS_FINALIZER)) {
          // Conditional on the resourceVersion. The Job tries again after a conflict.
          Patches.merge(client, table, Map.of("finalizers", table.getFinalizers()), Map.of());
          System.out.printf("Released LanceTable %s%n", Names.of(table));
        }
      }
    }
  }
}

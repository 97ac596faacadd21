package dev.squire.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Tools;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** A real API server without a node. It ends with the tests at the latest. */
final class ControlPlane implements AutoCloseable {
  private static ControlPlane shared;

  private final Path directory = Tools.scratch("control-plane");
  private final Child script;
  private final Cluster cluster;
  private Operator operator;

  ControlPlane() {
    Tools.prefix("servers");
    ProcessBuilder servers =
        new ProcessBuilder(
            Tools.ROOT.resolve("dev/control-plane").toString(), directory.toString());
    // Its data is thrown away, and processor time is scarcer than memory.
    servers.environment().put("ETCD_UNSAFE_NO_FSYNC", "true");
    servers.environment().putIfAbsent("GOGC", "400");
    script = Child.start(servers);
    Cluster.eventually().until(() -> script.out().contains("ready") || !script.process().isAlive());
    assertThat(script.out()).as(script.err()).contains("ready");
    cluster = Cluster.at(directory.resolve("kubeconfig"));
  }

  /** A cluster with an operator that watches every namespace. */
  static synchronized ControlPlane shared() {
    if (shared == null) {
      shared = new ControlPlane();
      shared.operator = new Operator(shared.cluster, Map.of());
    }
    return shared;
  }

  /** Deletes what tests have left, which the operator would go on polling beside later tests. */
  void clear() {
    cluster
        .kubectl("delete", "pods,squire", "--all", "--all-namespaces", "--wait=false")
        .succeeded();
  }

  Operator operator() {
    return operator;
  }

  Cluster cluster() {
    return cluster;
  }

  /** Where the API server keeps its objects. */
  URI etcd() {
    String flag = "--etcd-servers=";
    return script
        .process()
        .descendants()
        .flatMap(process -> process.info().arguments().stream().flatMap(Stream::of))
        .filter(argument -> argument.startsWith(flag))
        .map(argument -> URI.create(argument.substring(flag.length())))
        .findAny()
        .orElseThrow();
  }

  /** Sends the API server a signal such as {@code STOP}. */
  void signalApiServer(String name) {
    Child.start(
            new ProcessBuilder("sh", "-c", "kill -" + name + " $(cat apiserver.pid)")
                .directory(directory.toFile()))
        .await(Cluster.TIMEOUT)
        .succeeded();
  }

  @Override
  public void close() {
    cluster.client().close();
    script.close();
  }
}

package dev.squire.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The packaged operator as a process, with the process executor. */
final class Operator implements AutoCloseable {
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin/java");
  private static final Path HOME = Tools.ROOT.resolve("operator/target/quarkus-app");

  private final ProcessBuilder builder;
  private final int port = Tools.freePort();
  private Child process;

  Operator(Cluster cluster, Map<String, String> settings) {
    this(cluster, settings, List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx256m"));
  }

  /**
   * Its own environment has working credentials, which no table may borrow unless it is granted
   * them.
   */
  Operator(Cluster cluster, Map<String, String> settings, List<String> javaOptions) {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA.toString(),
                "-Dquarkus.http.port=" + port,
                "-Dsquire.executor=process",
                "-Dsquire.cli=" + Squire.LAUNCHER,
                "-Dsquire.work-dir=" + Tools.scratch("runs"),
                "-Dsquire.file-roots=" + Tools.scratch("root").getParent(),
                "-Dsquire.identity-grants=trusted=s3://" + Minio.BUCKET,
                "-Dsquire.observe-interval=2s",
                // Or the longer a busy machine kept a test waiting, the longer it would wait.
                "-Dsquire.idle-observe-interval=2s"));
    command.addAll(javaOptions);
    settings.forEach((name, value) -> command.add("-Dsquire." + name + "=" + value));
    command.addAll(List.of("-jar", HOME.resolve("quarkus-run.jar").toString()));
    builder = Tools.isolated(new ProcessBuilder(command));
    builder.environment().putAll(Minio.get().variables());
    builder.environment().put("SQUIRE_PYTHON", Squire.python());
    builder.environment().put("KUBECONFIG", cluster.kubeconfig().toString());
    builder.environment().remove("KUBERNETES_SERVICE_HOST");
    start();
  }

  /**
   * The image's Java options under a memory limit, and those of the property javaOptions. It makes
   * an archive of classes as the image's build does.
   */
  static List<String> imageOptions(int limitMiB) {
    Path archive = Tools.scratch("archive").resolve("classes.jsa");
    List<String> archiving =
        Squire.words(
            Tools.ROOT.resolve("deploy/archive-classes"),
            JAVA,
            HOME,
            Squire.LAUNCHER.getParent().getParent(),
            archive);
    Child.start(new ProcessBuilder(archiving)).await(Duration.ofMinutes(5)).succeeded();
    String options =
        "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:InitialRAMPercentage=20 -XX:MaxRAMPercentage=50 -XX:MaxRAM=%dm %s"
            .formatted(limitMiB, System.getProperty("javaOptions", ""));
    return Squire.words(
        "-Xshare:on", "-XX:SharedArchiveFile=" + archive, List.of(options.split(" +")));
  }

  void start() {
    process = Child.start(builder);
    Cluster.eventually()
        .until(() -> process.out().contains("Listening on") || !process.process().isAlive());
    assertThat(get("/q/health/ready")).as(log()).contains("UP").doesNotContain("DOWN");
  }

  /** Kills the operator and leaves its workers running. */
  void crash() {
    process.process().destroyForcibly().onExit().join();
  }

  void signal(String name) {
    process.signal(name);
  }

  long pid() {
    return process.process().pid();
  }

  String log() {
    return process.out() + process.err();
  }

  String get(String path) {
    try (InputStream body = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(log(), e);
    }
  }

  @Override
  public void close() {
    process.close();
  }
}

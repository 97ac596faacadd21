package dev.squire.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** How each engine's process is started. */
final class EngineCommands {
  /** What Lance takes only from its environment. The user's own values count first. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          // Else it reads 2 GiB ahead.
          "LANCE_DEFAULT_IO_BUFFER_SIZE", "134217728",
          // Its own parts of 5 MiB keep a store waiting on requests.
          "LANCE_INITIAL_UPLOAD_SIZE", "16777216",
          "LANCE_INCLUDE_VECTOR_CENTROIDS", "false",
          // Else it refuses a table with overlays. Squire never brings one in.
          "LANCE_ENABLE_UNSTABLE_DATA_OVERLAY_FILES", "1",
          // Its clock runs on while Squire checks a candidate. Squire counts the attempts instead.
          "LANCE_COMMIT_RETRY_TIMEOUT_SECS", "86400",
          "LANCE_LOG", "error");

  private EngineCommands() {}

  /** Python imports the adapter from this jar, and nothing from the working directory. */
  static List<String> pylance(String python) {
    URI jar =
        URI.create(
            EngineCommands.class.getProtectionDomain().getCodeSource().getLocation().toString());
    return List.of(
        python,
        "-B",
        "-c",
        "import sys; sys.path = [sys.argv[1], *filter(None, sys.path)];"
            + " from squire_engine.main import main; main()",
        Path.of(jar).toString());
  }

  static List<String> lanceCore() {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-XX:+DisplayVMOutputToStderr",
        "-XX:+SuppressFatalErrorMessage",
        "-XX:-CreateCoredumpOnCrash",
        "-Xlog:disable",
        "-XX:+IgnoreUnrecognizedVMOptions",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-Dsquire.unpacked=" + System.getProperty("squire.unpacked", ""),
        "-cp",
        System.getProperty("java.class.path"),
        "dev.squire.lancecore.Adapter");
  }

  static String lanceCoreVersion() {
    try (InputStream version = EngineCommands.class.getResourceAsStream("lance-core.version")) {
      return new String(version.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * @param variables Squire's own
   */
  static ProcessBuilder builder(List<String> command, Map<String, String> variables) {
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    environment.putAll(DEFAULTS);
    environment.putAll(variables);
    // To Squire a blank one is absent, and Lance would sign with it.
    environment
        .entrySet()
        .removeIf(set -> set.getKey().startsWith("AWS_") && set.getValue().isBlank());
    String authorities = variables.getOrDefault("AWS_CA_BUNDLE", "");
    if (!authorities.isBlank()) {
      environment.put("SSL_CERT_FILE", authorities);
    }
    return builder;
  }
}

package dev.squire.e2e.support;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the packaged launcher, as a user would, with credentials for {@link Minio}. */
public final class Squire {
  public static final Path LAUNCHER = Tools.ROOT.resolve("cli/target/squire/bin/squire");

  private static final List<String> AT_ONCE =
      List.of("--keep-within", "0s", "--settle", "0s", "--allow-unsafe");

  private Squire() {}

  public static Ended run(Object... arguments) {
    return run(Map.of(), arguments);
  }

  public static Ended run(Map<String, String> variables, Object... arguments) {
    return start(variables, arguments).await(Duration.ofMinutes(3));
  }

  /** A cleanup that keeps only what it must and does not wait, with a JSON report. */
  public static Ended cleanupNow(Place place, Object... more) {
    return cleanupNow(Map.of(), place, more);
  }

  public static Ended cleanupNow(Map<String, String> variables, Place place, Object... more) {
    return run(variables, "cleanup", place, AT_ONCE, "-o", "json", List.of(more));
  }

  /** An argument that is a list stands for its items. */
  public static Child start(Map<String, String> variables, Object... arguments) {
    List<String> command = new ArrayList<>(List.of(LAUNCHER.toString()));
    for (Object argument : arguments) {
      (argument instanceof List<?> list ? list : List.of(argument))
          .forEach(item -> command.add(item.toString()));
    }
    ProcessBuilder builder = Tools.isolated(new ProcessBuilder(command));
    builder.environment().putAll(Minio.get().variables());
    builder.environment().putAll(variables);
    return Child.start(builder);
  }
}

package dev.squire.cli.engine;

import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.maintenance.engine.EngineLimits;
import dev.squire.maintenance.engine.EngineOperation;
import dev.squire.maintenance.engine.EngineVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The engines that are at hand for one table, the better first. */
public final class Engines implements AutoCloseable {
  static final String INSTALL_PYLANCE =
      "Run 'pip install --upgrade pylance', and use --engine auto; SQUIRE_PYTHON can name the interpreter.";

  private final Supplier<List<Engine>> search;
  private List<Engine> engines = List.of();

  /**
   * @param search finds at least one, or throws
   */
  public Engines(Supplier<List<Engine>> search) {
    this.search = search;
  }

  /** Searches for them, unless that has been done. */
  public Engines find() {
    if (engines.isEmpty()) {
      engines = List.copyOf(search.get());
    }
    return this;
  }

  /**
   * The first that the manifest allows to do the work.
   *
   * @throws RefusedException if there is none
   */
  public Engine choose(Manifest version, EngineOperation work) {
    find();
    Engine chosen =
        engines.stream()
            .filter(engine -> engine.limits().obstacle(version, work).isEmpty())
            .findFirst()
            .orElse(engines.get(0));
    require(chosen, version, work);
    return chosen;
  }

  /**
   * @throws RefusedException unless the manifest allows this engine to do the work
   */
  public static void require(Engine engine, Manifest version, EngineOperation work) {
    Optional<String> obstacle = engine.limits().obstacle(version.requireUnderstood(Set.of()), work);
    if (obstacle.isPresent()) {
      throw unproven(engine, work, obstacle.get());
    }
  }

  /**
   * @throws RefusedException unless what only the indexes' own files show allows it too
   */
  public static void requireIndexes(Engine engine, Manifest version, EngineOperation work) {
    if (!engine.limits().dependsOnIndexes(version, work)) {
      return;
    }
    Optional<String> obstacle;
    try {
      obstacle =
          engine.describe(ManifestLocation.of(version)).stream()
              .flatMap(index -> engine.limits().obstacle(index, version, work).stream())
              .findFirst();
    } catch (SquireException e) {
      if (!e.reason().equals(Engine.FAILED) || e.getMessage().contains("LanceError(IO)")) {
        throw e; // It says nothing about the indexes.
      }
      obstacle = Optional.of("an index that it cannot open (%s)".formatted(e.getMessage()));
    }
    if (obstacle.isPresent()) {
      throw unproven(engine, work, obstacle.get());
    }
  }

  private static RefusedException unproven(Engine engine, EngineOperation work, String obstacle) {
    return new RefusedException(
        EngineLimits.UNPROVEN,
        "Squire's engine, %s, is not proven to %s a table with %s. %s Cleanup works without it."
            .formatted(
                engine.version(),
                work.verb(),
                obstacle,
                engine.version().name().equals(EngineVersion.BUNDLED)
                    ? INSTALL_PYLANCE
                    : "Give it the pylance of the table's writers, as with 'pip install --upgrade pylance'."));
  }

  @Override
  public void close() {
    engines.forEach(Engine::close);
  }
}

package dev.squire.cli.option;

import dev.squire.cli.engine.Engine;
import dev.squire.cli.engine.EngineConnection;
import dev.squire.cli.engine.EngineLauncher;
import dev.squire.cli.engine.Engines;
import dev.squire.cli.engine.lancecore.BundledEngine;
import dev.squire.cli.engine.pylance.Pylance;
import dev.squire.cli.program.Storage;
import dev.squire.lance.Table;
import dev.squire.maintenance.engine.EngineVersion;
import dev.squire.report.EngineUsed;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Which engine a command uses. */
public final class EngineOption {
  enum Choice {
    AUTO,
    BUNDLED,
    PYTHON
  }

  @Option(
      names = "--engine",
      paramLabel = "NAME",
      description =
          "The Lance that reads and writes data: python (pylance), bundled (lance-core) or auto. Default: auto, which prefers pylance. SQUIRE_PYTHON names the Python; the default is python3.")
  Choice choice = Choice.AUTO;

  /**
   * The engines that the flag allows.
   *
   * @throws IllegalArgumentException if a pylance that was asked for is not there
   */
  public Engines find(Table table, Storage storage, EngineLauncher launcher) {
    return findLater(table, storage, launcher).find();
  }

  /** As {@link #find}, for work that has something else to do during the search. */
  public Engines findLater(Table table, Storage storage, EngineLauncher launcher) {
    return new Engines(() -> search(table, storage, launcher));
  }

  /** The better first. A new engine is registered here. */
  private List<Engine> search(Table table, Storage storage, EngineLauncher launcher) {
    EngineConnection connection = EngineConnection.to(table, storage.settings(table.uri()));
    List<Engine> engines = new ArrayList<>();
    if (choice != Choice.BUNDLED) {
      Pylance.find(connection, launcher, choice == Choice.PYTHON).ifPresent(engines::add);
    }
    if (choice != Choice.PYTHON) {
      engines.add(BundledEngine.create(table.uri(), connection, launcher));
    }
    return engines;
  }

  public static EngineUsed describe(EngineVersion engine) {
    return new EngineUsed(engine.name(), engine.version());
  }
}

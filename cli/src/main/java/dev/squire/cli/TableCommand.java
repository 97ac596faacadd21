package dev.squire.cli;

import dev.squire.Environment;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.Table;
import dev.squire.store.ObjectStore;
import dev.squire.store.RequestLimits;
import dev.squire.store.TableUri;
import dev.squire.time.Time;
import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What every command shares: the table, and how a failure becomes a message and an exit code. */
@Command(sortOptions = false, abbreviateSynopsis = true, usageHelpAutoWidth = true)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class TableCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "URI",
      description = "The table: s3://…, file://… or a path.")
  String location;

  /** Returns the exit code. */
  abstract int execute(Table table, ProgressLine progress);

  RequestLimits limits() {
    return RequestLimits.PATIENT;
  }

  /** Tells whoever else should know that the command has failed. */
  void failed(SquireException failure, @Nullable Table table) {}

  @Override
  public final Integer call() {
    ProgressLine progress =
        new ProgressLine(err(), Boolean.getBoolean("squire.terminal"), Time.SYSTEM);
    try (ObjectStore store = storage().open(uri(), limits())) {
      Table table = new Table(store, Environment.system());
      try {
        return execute(table, progress);
      } catch (SquireException | IllegalArgumentException e) {
        progress.clear();
        return fail(e, table);
      }
    } catch (TableUri.ExternalStoreException e) {
      return fail(
          new RefusedException("ExternalManifestStore", String.valueOf(e.getMessage())), null);
    } catch (IllegalArgumentException e) {
      return fail(e, null);
    }
  }

  final Storage storage() {
    return new Storage(variables());
  }

  final Map<String, String> variables() {
    return ((Squire) spec.root().userObject()).variables;
  }

  final TableUri uri() {
    return TableUri.parse(location);
  }

  private int fail(RuntimeException thrown, @Nullable Table table) {
    SquireException failure =
        thrown instanceof SquireException known
            ? known
            : new SquireException("InvalidSettings", String.valueOf(thrown.getMessage()), thrown);
    err()
        .println(
            "squire: "
                + (failure instanceof RefusedException ? "refused: " : "")
                + failure.getMessage());
    for (Throwable also : thrown.getSuppressed()) {
      err().println("squire: also: " + also.getMessage());
    }
    failed(failure, table);
    if (thrown instanceof IllegalArgumentException) {
      return Squire.BAD_USAGE;
    }
    return failure instanceof RefusedException ? Squire.REFUSED : Squire.FAILED;
  }

  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  final PrintWriter err() {
    return spec.commandLine().getErr();
  }
}

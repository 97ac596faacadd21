package dev.squire.cli.program;

import dev.squire.RefusedException;
import dev.squire.SquireException;
import java.io.PrintWriter;
import java.util.stream.Stream;

/** The exit codes, and how a failure becomes one. */
public final class ExitCode {
  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int BAD_USAGE = 2;
  public static final int REFUSED = 3;

  private ExitCode() {}

  /** Prints the failure, and returns its exit code. */
  public static int after(RuntimeException failure, PrintWriter err) {
    boolean refused = failure instanceof RefusedException;
    err.println("squire: " + (refused ? "refused: " : "") + failure.getMessage());
    Stream.concat(Stream.of(failure), Stream.of(failure.getSuppressed()))
        .map(Throwable::getMessage)
        .distinct()
        .skip(1)
        .forEach(message -> err.println("squire: also: " + message));
    if (failure instanceof IllegalArgumentException) {
      return BAD_USAGE;
    }
    return refused ? REFUSED : FAILED;
  }

  /** Gives bad usage a reason, as every other failure has. */
  public static SquireException withReason(RuntimeException failure) {
    return failure instanceof SquireException known
        ? known
        : new SquireException("InvalidSettings", String.valueOf(failure.getMessage()), failure);
  }
}

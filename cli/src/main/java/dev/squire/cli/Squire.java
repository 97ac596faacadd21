package dev.squire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.squire.Sizes;
import dev.squire.time.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The entry point. */
@Command(
    name = "squire",
    description = "Looks after Lance tables without deleting what readers have pinned.",
    versionProvider = Squire.Release.class,
    usageHelpAutoWidth = true,
    footer = {
      "",
      "S3 settings come from the AWS_* variables, AWS_ENDPOINT_URL included.",
      "Exit codes: 0 done, 1 failed, 2 bad usage, 3 refused for safety."
    })
public final class Squire {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int BAD_USAGE = 2;
  static final int REFUSED = 3;

  private static final List<Class<?>> COMMANDS =
      List.of(
          CleanupCommand.class,
          CompactCommand.class,
          IndexCommand.class,
          ExpireRowsCommand.class,
          PromoteCommand.class,
          RestoreCommand.class,
          CloneCommand.class,
          DisableAutoCleanupCommand.class,
          HoldCommand.class,
          InspectCommand.class,
          VersionsCommand.class,
          MetadataCommand.class,
          PinsCommand.class,
          FilesCommand.class,
          VerifyCommand.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show Squire's version.")
  boolean version;

  final Map<String, String> variables;

  private Squire(Map<String, String> variables) {
    this.variables = variables;
  }

  public static void main(String[] arguments) {
    System.exit(
        run(
            arguments,
            System.getenv(),
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8)));
  }

  /** Returns the exit code. */
  public static int run(
      String[] arguments, Map<String, String> variables, PrintWriter out, PrintWriter err) {
    return commandLine(List.of(arguments), variables).setOut(out).setErr(err).execute(arguments);
  }

  private static CommandLine commandLine(List<String> arguments, Map<String, String> variables) {
    CommandLine squire = new CommandLine(new Squire(variables));
    for (Class<?> type : COMMANDS) {
      // Reflecting on the options of every command would take a third of a short run's time.
      Command about = type.getAnnotation(Command.class);
      squire.addSubcommand(about.name(), arguments.contains(about.name()) ? type : summary(about));
    }
    return squire
        // An argument of a held command that starts with @ is that command's business.
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Squire::badUsage)
        .registerConverter(Duration.class, explained(Durations::parse))
        .registerConverter(ZoneId.class, explained(Arguments::zone))
        .registerConverter(Instant.class, explained(Arguments::time));
  }

  /** Enough of a command for the list in the help, and for suggestions. */
  private static CommandSpec summary(Command about) {
    CommandSpec summary = CommandSpec.create();
    summary.usageMessage().description(about.description()).hidden(about.hidden());
    return summary;
  }

  private static int badUsage(CommandLine.ParameterException problem, String[] arguments) {
    CommandLine command = problem.getCommandLine();
    PrintWriter err = command.getErr();
    err.println("squire: " + problem.getMessage());
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      CommandLine.UnmatchedArgumentException.printSuggestions(problem, err);
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return BAD_USAGE;
  }

  /** Reads an option such as {@code 10Gi}. */
  static final class Size implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) throws Exception {
      return explained(Sizes::parse).convert(text);
    }
  }

  private static <T> CommandLine.ITypeConverter<T> explained(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    };
  }

  static final class Release implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"squire " + Squire.class.getPackage().getImplementationVersion()};
    }
  }
}

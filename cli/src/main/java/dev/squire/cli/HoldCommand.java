package dev.squire.cli;

import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.pin.KeptHold;
import dev.squire.pin.PinRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "hold",
    customSynopsis = "squire hold [OPTIONS] URI -- COMMAND...",
    description = {
      "Run a command while a version is pinned.",
      "It gets SQUIRE_VERSION and SQUIRE_BRANCH, and is stopped if the pin cannot be kept. Its exit code is Squire's."
    })
final class HoldCommand extends TableCommand {
  @Parameters(index = "1..*", arity = "1..*", paramLabel = "COMMAND", description = "What to run.")
  List<String> command = new ArrayList<>();

  @Option(
      names = "--version",
      paramLabel = "N",
      description = "Hold this version. Default: the head.")
  @Nullable Long version;

  @Option(
      names = "--tag",
      paramLabel = "TAG",
      description = "Hold the version that this tag names now.")
  @Nullable String tag;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "Hold the version that was the head then, such as 2026-03-01T08:00:00Z.")
  @Nullable Instant asOf;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "Default: main, or the tag's branch.")
  @Nullable String branch;

  @Option(names = "--and-later", description = "Hold every later version too, as a writer must.")
  boolean andLater;

  @Option(
      names = "--ttl",
      paramLabel = "DURATION",
      description = "How long the pin outlives a killed Squire. Default: 5m.")
  Duration ttl = Duration.ofMinutes(5);

  @Option(names = "--no-tag", description = "Do not add the Lance tag that other cleaners honour.")
  boolean noTag;

  @Option(
      names = "--holder",
      paramLabel = "NAME",
      description = "The name that `squire pins` shows. Default: the user's.")
  String holder = System.getProperty("user.name");

  @Override
  int execute(Table table, ProgressLine progress) {
    PinRequest request = new PinRequest("hold", holder, andLater, ttl, !noTag);
    KeptHold kept = KeptHold.take(table, selector(table), request, progress);
    progress.clear();
    return new HeldProcess(kept, table.environment().time(), err()).run(command);
  }

  private VersionSelector selector(Table table) {
    if (Stream.of(version, tag, asOf).filter(Objects::nonNull).count() > 1) {
      throw new IllegalArgumentException("Give only one of --version, --tag and --as-of.");
    }
    String line = Objects.requireNonNullElse(branch, VersionId.MAIN);
    if (version != null) {
      if (version < 1) {
        throw new IllegalArgumentException(
            "--version is " + version + ", but versions start at 1.");
      }
      return new VersionSelector.Exact(new VersionId(line, version));
    }
    if (tag != null) {
      VersionId tagged = table.resolve(new VersionSelector.Tagged(tag)).id();
      if (branch != null && !branch.equals(tagged.branch())) {
        throw new IllegalArgumentException(
            "Tag '%s' is on branch %s, not %s. Leave --branch out."
                .formatted(tag, tagged.branch(), branch));
      }
      return new VersionSelector.Exact(tagged);
    }
    return asOf == null ? new VersionSelector.Head(line) : new VersionSelector.AsOf(line, asOf);
  }
}

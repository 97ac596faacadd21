package dev.squire.cli;

import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose one version. With none, it is the head. */
final class VersionOptions {
  @Option(names = "--version", paramLabel = "N", description = "The version with this number.")
  @Nullable Long version;

  @Option(names = "--tag", paramLabel = "TAG", description = "The version that this tag names now.")
  @Nullable String tag;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "The version that was the head then, such as 2026-03-01T08:00:00Z.")
  @Nullable Instant asOf;

  @Option(names = "--branch", paramLabel = "NAME", description = "Its branch. Default: main.")
  @Nullable String branch;

  boolean namesVersion() {
    return version != null || tag != null || asOf != null;
  }

  String branchOrMain() {
    return Objects.requireNonNullElse(branch, VersionId.MAIN);
  }

  /** A tag brings its own branch. */
  VersionSelector selector(Table table) {
    if (Stream.of(version, tag, asOf).filter(Objects::nonNull).count() > 1) {
      throw new IllegalArgumentException("Give only one of --version, --tag and --as-of.");
    }
    String line = branchOrMain();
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

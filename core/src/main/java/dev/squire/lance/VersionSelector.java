package dev.squire.lance;

import java.time.Instant;

/** A way to name a version. */
public sealed interface VersionSelector {
  /** The newest version of a branch. */
  record Head(String branch) implements VersionSelector {}

  /** One version, by its number. */
  record Exact(VersionId id) implements VersionSelector {}

  /** The version that a tag names now, on whichever branch that is. */
  record Tagged(String tag) implements VersionSelector {}

  /** The version that was the head of a branch at a time, by the commit times in the manifests. */
  record AsOf(String branch, Instant time) implements VersionSelector {}
}

package dev.squire.retention;

import dev.squire.lance.VersionId;

/** Keeps a version whatever the policy says: a tag, a pin or a fork. */
public record Claim(VersionId version, boolean andLater, Reason reason) {
  public boolean covers(VersionId other) {
    return version.branch().equals(other.branch())
        && (andLater ? other.number() >= version.number() : other.number() == version.number());
  }
}

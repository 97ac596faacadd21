package dev.squire.api;

import org.jspecify.annotations.Nullable;

/** The part of a policy that is about one operation, as far as it says when to run. */
public interface Section {
  @Nullable String schedule();

  @Nullable Thresholds when();
}

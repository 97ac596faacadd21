package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;

/** The kinds of work that a run can do. */
public enum Operation {
  @JsonProperty("Cleanup")
  CLEANUP,
  @JsonProperty("Compaction")
  COMPACTION,
  @JsonProperty("Verify")
  VERIFY;

  /** The operation in names, messages and metrics, and its section in a policy. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

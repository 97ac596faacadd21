package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;
import java.util.Optional;

/** The kinds of work that a run can do. */
public enum Operation {
  @JsonProperty("Cleanup")
  CLEANUP,
  @JsonProperty("Compaction")
  COMPACTION,
  @JsonProperty("Indexing")
  INDEXING,
  @JsonProperty("RowExpiry")
  ROW_EXPIRY,
  @JsonProperty("Promotion")
  PROMOTION,
  @JsonProperty("Verify")
  VERIFY,
  @JsonProperty("Restore")
  RESTORE,
  @JsonProperty("DisableAutoCleanup")
  DISABLE_AUTO_CLEANUP;

  /** The operation in names and metrics, such as {@code row-expiry}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The name of the policy's section that it cannot run without. Empty if it needs no policy. */
  public Optional<String> section() {
    return switch (this) {
      case CLEANUP, COMPACTION, INDEXING, PROMOTION -> Optional.of(label());
      case ROW_EXPIRY -> Optional.of("rowExpiry");
      case VERIFY, RESTORE, DISABLE_AUTO_CLEANUP -> Optional.empty();
    };
  }

  /** Whether Lance does the work. */
  public boolean needsEngine() {
    return this == COMPACTION || this == INDEXING || this == ROW_EXPIRY;
  }

  /** Whether it adds a version to the table. */
  public boolean commits() {
    return this != CLEANUP && this != VERIFY;
  }
}

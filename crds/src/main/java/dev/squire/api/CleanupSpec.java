package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The cleanup section of a policy. */
@ValidationRule(
    value =
        "self.allowUnsafe || !self.keep.within"
            + Schemas.IS_DURATION
            + " || self.keep.within"
            + Schemas.SECONDS
            + " >= 600.0",
    fieldPath = ".keep.within",
    message =
        "below 10m it can break readers and writers that hold no lease: raise it (m is minutes), or set allowUnsafe")
@ValidationRule(
    value =
        "self.allowUnsafe || !self.orphanAge"
            + Schemas.IS_DURATION
            + " || self.orphanAge"
            + Schemas.SECONDS
            + " >= 86400.0",
    fieldPath = ".orphanAge",
    message = "below 1d it can break writes in flight: raise it (m is minutes), or set allowUnsafe")
@ValidationRule(
    value =
        "self.allowUnsafe || !self.settle"
            + Schemas.IS_DURATION
            + " || self.settle"
            + Schemas.SECONDS
            + " >= 5.0",
    fieldPath = ".settle",
    message =
        "below 5s it can break a restore in flight: raise it (m is minutes), or set allowUnsafe")
public record CleanupSpec(
    @Size(max = 256)
        @ValidationRule(value = Schemas.SCHEDULE_RULE, message = Schemas.SCHEDULE_MESSAGE)
        @JsonPropertyDescription(Schemas.SCHEDULE)
        @Nullable String schedule,
    @JsonPropertyDescription(Schemas.WHEN) @Nullable Thresholds when,
    @Default("{\"within\": \"7d\", \"last\": 1}")
        @JsonPropertyDescription(
            "A version stays if any of these rules holds. Heads and leased or tagged versions always stay.")
        Keep keep,
    @Default("7d")
        @Size(max = 32)
        @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
        @JsonPropertyDescription(
            "How old a file that no version names must be before it goes. Longer than your longest write.")
        String orphanAge,
    @Size(max = 32)
        @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
        @JsonPropertyDescription(
            "How often a cleanup lists all files of a large table, and so finds orphans. By default 1d, or orphanAge if that is shorter. With 0s, every cleanup does.")
        @Nullable String fullSweepInterval,
    @Default("30s")
        @Size(max = 32)
        @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
        @JsonPropertyDescription(
            "How long to wait between removing versions and removing their files, so that a restore under way is seen.")
        String settle,
    @Size(max = 32)
        @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
        @JsonPropertyDescription(
            "For how long an Undo can bring removed versions back. Their files stay until then. None by default. A change does not affect the versions that wait already.")
        @Nullable String undoWindow,
    @Default("false")
        @JsonPropertyDescription(
            "Also collects the merged generations and log entries of a MemWAL that no version, lease, index or writer needs.")
        boolean collectMemWal,
    @Min(1)
        @Max(1_000_000)
        @JsonPropertyDescription(
            "The most storage requests that a run makes in a second. No limit by default.")
        @Nullable Integer maxRequestsPerSecond,
    @Default("false")
        @JsonPropertyDescription(
            "Makes every cleanup report what it would remove, and remove nothing.")
        boolean dryRun,
    @Default("false")
        @JsonPropertyDescription(
            "Needed for keep.within under 10m, orphanAge under 1d or settle under 5s.")
        boolean allowUnsafe)
    implements Section {

  /** The keep rules. They add up. */
  public record Keep(
      @Default("7d")
          @Size(max = 32)
          @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
          @JsonPropertyDescription(
              "Keeps every version that was the head at some moment within this time.")
          String within,
      @Default("1")
          @Min(1)
          @Max(Integer.MAX_VALUE)
          @JsonPropertyDescription("Keeps this many of the newest versions.")
          int last,
      @Default("0")
          @Min(0)
          @Max(1_000_000)
          @JsonPropertyDescription("Keeps the newest version of each of this many hours.")
          int hourly,
      @Default("0")
          @Min(0)
          @Max(1_000_000)
          @JsonPropertyDescription("Keeps the newest version of each of this many days.")
          int daily,
      @Default("0")
          @Min(0)
          @Max(1_000_000)
          @JsonPropertyDescription("Keeps the newest version of each of this many weeks.")
          int weekly,
      @Default("0")
          @Min(0)
          @Max(1_000_000)
          @JsonPropertyDescription("Keeps the newest version of each of this many months.")
          int monthly) {}
}

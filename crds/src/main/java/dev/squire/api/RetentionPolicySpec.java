package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** One section for each operation. An operation without a section does not run. */
public record RetentionPolicySpec(
    @Default("UTC")
        @Size(min = 1, max = 64)
        @JsonPropertyDescription(
            "The time zone of the schedules and of the hourly to monthly keep rules, such as Europe/Paris.")
        String timeZone,
    @Default("false")
        @JsonPropertyDescription(
            "Stops the schedules. Runs under way, and runs made by people, go on.")
        boolean suspend,
    @Default("3")
        @Min(0)
        @Max(100)
        @JsonPropertyDescription(
            "How many finished scheduled runs to keep, for each table and operation.")
        int historyLimit,
    @JsonPropertyDescription("Removes old versions, and the files that only they need.")
        @Nullable CleanupSpec cleanup,
    @JsonPropertyDescription("Rewrites small fragments into large ones.")
        @Nullable CompactionSpec compaction,
    @JsonPropertyDescription("How the workers of this policy's runs are run.")
        @Nullable WorkerSpec worker) {}

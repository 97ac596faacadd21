package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import org.jspecify.annotations.Nullable;

/** The compaction section of a policy. */
public record CompactionSpec(
    @Size(max = 256)
        @ValidationRule(value = Schemas.SCHEDULE_RULE, message = Schemas.SCHEDULE_MESSAGE)
        @JsonPropertyDescription(Schemas.SCHEDULE)
        @Nullable String schedule,
    @JsonPropertyDescription(Schemas.WHEN) @Nullable Thresholds when,
    @Default("1048576")
        @Min(1)
        @Max(Integer.MAX_VALUE)
        @JsonPropertyDescription("The size, in rows, of the fragments that compaction makes.")
        int targetRowsPerFragment,
    @ValidationRule(
            value =
                "type(self) == int ? self > 0 : self.matches('^(0*[1-9][0-9]*([.][0-9]+)?|0+[.]0*[1-9][0-9]*)([kMGTPE]|[KMGTPE]i|e[0-9][0-9]?| ?(?i)([KMGTP]i?)?B)?$')",
            message = "must be a number of bytes such as 500Mi or 20G")
        @JsonPropertyDescription(
            "The most data that one run rewrites, such as 20Gi. No limit by default.")
        @Nullable Quantity maxBytesPerRun,
    @Default("1")
        @Min(1)
        @Max(256)
        @JsonPropertyDescription(
            "How many pods share a run's work. An operator that runs workers as processes uses one.")
        int workers)
    implements Section {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The compaction section of a policy. */
public record CompactionSpec(
    @Size(max = 256)
        @ValidationRule(value = Schemas.SCHEDULE_RULE, message = Schemas.SCHEDULE_MESSAGE)
        @JsonPropertyDescription(Schemas.SCHEDULE)
        @Nullable String schedule,
    @Default("1048576")
        @Min(1)
        @Max(Integer.MAX_VALUE)
        @JsonPropertyDescription("The size, in rows, of the fragments that compaction makes.")
        int targetRowsPerFragment) {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The indexing section of a policy. */
public record IndexingSpec(
    @Size(max = 256)
        @ValidationRule(value = Schemas.SCHEDULE_RULE, message = Schemas.SCHEDULE_MESSAGE)
        @JsonPropertyDescription(Schemas.SCHEDULE)
        @Nullable String schedule,
    @JsonPropertyDescription(Schemas.WHEN) @Nullable Thresholds when,
    @Default("4")
        @Min(1)
        @Max(1000)
        @JsonPropertyDescription("How many segments an index may have before they are merged.")
        int maxSegments)
    implements Section {}

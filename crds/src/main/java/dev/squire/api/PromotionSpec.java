package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The promotion section of a policy. */
public record PromotionSpec(
    @Size(max = 256)
        @ValidationRule(value = Schemas.SCHEDULE_RULE, message = Schemas.SCHEDULE_MESSAGE)
        @JsonPropertyDescription(Schemas.SCHEDULE)
        @Nullable String schedule,
    @JsonPropertyDescription(Schemas.WHEN) @Nullable Thresholds when)
    implements Section {}

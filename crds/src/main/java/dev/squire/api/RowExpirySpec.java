package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The row expiry section of a policy. */
public record RowExpirySpec(
    @Size(max = 256)
        @ValidationRule(value = Schemas.SCHEDULE_RULE, message = Schemas.SCHEDULE_MESSAGE)
        @JsonPropertyDescription(Schemas.SCHEDULE)
        @Nullable String schedule,
    @JsonPropertyDescription(Schemas.WHEN) @Nullable Thresholds when,
    @Required
        @Size(min = 1, max = 1024)
        @JsonPropertyDescription("The name of a timestamp or date column, without quotes.")
        String column,
    @Required
        @Size(max = 32)
        @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
        @JsonPropertyDescription("Rows whose column lies further back than this are deleted.")
        String olderThan,
    @Size(min = 1, max = 4096)
        @JsonPropertyDescription("An SQL condition that a row must also meet to be deleted.")
        @Nullable String filter,
    @Default("50")
        @Min(1)
        @Max(100)
        @JsonPropertyDescription(
            "A run that would delete more than this share of the rows is refused.")
        int maxPercent,
    @Default("false") @JsonPropertyDescription("Makes every run count the rows, and delete none.")
        boolean dryRun)
    implements Section {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The states of a table that call for a run. One is enough. */
@ValidationRule(
    value =
        "has(self.versions) || has(self.smallFragments) || has(self.deletedRowsPercent) || has(self.unindexedRows)",
    message =
        "needs at least one of versions, smallFragments, deletedRowsPercent and unindexedRows")
public record Thresholds(
    @Min(1)
        @Max(Integer.MAX_VALUE)
        @JsonPropertyDescription("The main branch has this many versions.")
        @Nullable Integer versions,
    @Min(1)
        @Max(Integer.MAX_VALUE)
        @JsonPropertyDescription(
            "The head has this many small fragments, as status.inspection counts them.")
        @Nullable Integer smallFragments,
    @Min(1) @Max(100) @JsonPropertyDescription("This share of the head's stored rows is deleted.")
        @Nullable Integer deletedRowsPercent,
    @Min(1) @Max(Integer.MAX_VALUE) @JsonPropertyDescription("An index lacks this many rows.")
        @Nullable Integer unindexedRows,
    @Default("5m")
        @Size(max = 32)
        @ValidationRule(value = Schemas.DURATION_RULE, message = Schemas.DURATION_MESSAGE)
        @JsonPropertyDescription(
            "How long after the operation's last run a threshold may start another.")
        String minInterval) {}

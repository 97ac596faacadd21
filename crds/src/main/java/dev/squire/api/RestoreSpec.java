package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Which version a Restore makes the head again. */
@ValidationRule(
    value = "[has(self.version), has(self.tag), has(self.asOf)].exists_one(given, given)",
    message = "needs exactly one of version, tag and asOf")
public record RestoreSpec(
    @Min(1) @Max(Schemas.LARGEST_VERSION) @JsonPropertyDescription("The version, by number.")
        @Nullable Long version,
    @Size(min = 1, max = 256) @JsonPropertyDescription("The version, by tag.") @Nullable String tag,
    @Size(max = 64)
        @Pattern(Schemas.TIME)
        @JsonPropertyDescription(
            "The version that was the head at this time, such as 2026-01-31T08:00:00Z.")
        @Nullable String asOf,
    @Required
        @Min(1)
        @Max(Schemas.LARGEST_VERSION)
        @JsonPropertyDescription(
            "The table's status.latestVersion. With any other head nothing is committed, so applying the run twice is harmless.")
        long expectedHead) {}

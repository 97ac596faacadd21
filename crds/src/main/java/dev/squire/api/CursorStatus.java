package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How far a consumer is behind. */
public record CursorStatus(
    @Required @JsonPropertyDescription("The cursor's key in the table's metadata.") String key,
    @JsonPropertyDescription("The version that it names.") long version,
    @JsonPropertyDescription("How many versions the head is ahead of it.") long lagVersions,
    @JsonPropertyDescription(
            "Since when a change has waited for the consumer, from which maxLag counts. Absent if none does.")
        @Nullable Instant behindSince) {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Where consumers keep their positions, and how long cleanup waits for them. */
public record CursorsSpec(
    @Required
        @Size(min = 1, max = 256)
        @ValidationRule(
            value = "self.trim() != ''",
            message = "must be the start of a key, such as cursor/")
        @JsonPropertyDescription(
            "Each key of the table's metadata that starts with this holds a version number. Cleanup keeps that version and all later ones.")
        String prefix,
    @Size(max = 32)
        @ValidationRule(
            value = Schemas.DURATION_RULE + " && self" + Schemas.SECONDS + " >= 0.001",
            message = Schemas.DURATION_MESSAGE + ", and not zero")
        @JsonPropertyDescription(
            "Cleanup lets go of a cursor whose version was superseded longer ago than this. The table warns from half of it. No limit by default.")
        @Nullable String maxLag) {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** Names an object in the referrer's namespace. */
public record LocalRef(
    @Required
        @Size(max = 253)
        @Pattern(Schemas.NAME)
        @JsonPropertyDescription("The object's name, in this namespace.")
        String name) {}

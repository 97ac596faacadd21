package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which indexes an Indexing builds afresh. */
public record RebuildSpec(
    @Size(min = 1, max = 64)
        @ValidationRule(
            value = "self.all(name, size(name) >= 1 && size(name) <= 256)",
            message = "each name must have 1 to 256 characters")
        @JsonPropertyDescription("Their names. Leave it out to rebuild every index.")
        @Nullable List<String> indexes) {}

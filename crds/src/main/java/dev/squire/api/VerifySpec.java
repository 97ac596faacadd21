package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;

/** What a Verify checks besides the files. */
public record VerifySpec(
    @Default("false")
        @JsonPropertyDescription("Also compares each index's answers with those of a plain scan.")
        boolean indexes) {}

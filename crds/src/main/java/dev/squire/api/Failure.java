package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;

/** Why an attempt at a run failed. */
public record Failure(
    @Required @JsonPropertyDescription("The cause, as one word for programs.") String reason,
    @Required @JsonPropertyDescription("The cause and its cure, for people.") String message,
    @Required @JsonPropertyDescription("When the operator saw it.") Instant time) {}

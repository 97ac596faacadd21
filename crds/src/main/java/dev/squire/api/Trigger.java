package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;

/** A run that a table's state called for. It is what keeps that state from calling again. */
public record Trigger(
    @Required @JsonPropertyDescription("The MaintenanceRun.") String run,
    @Required @JsonPropertyDescription("When it was made.") Instant time,
    @Required @JsonPropertyDescription("The threshold that was reached, for people.") String cause,
    @Required
        @JsonPropertyDescription("An opaque digest of the table's and the policy's settings then.")
        String settings,
    @Required @JsonPropertyDescription("An opaque digest of the work that there was.") String work,
    @JsonPropertyDescription("How many runs in a row had failed before it.") int failures) {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;

/** What to run. */
@ValidationRule(value = "self == oldSelf", message = "is immutable: make a new MaintenanceRun")
public record MaintenanceRunSpec(
    @Required @JsonPropertyDescription("The LanceTable to work on.") LocalRef tableRef,
    @Required
        @JsonPropertyDescription(
            "Cleanup and Compaction need their section in the table's policy. Verify checks that every version's files are there, and needs no policy.")
        Operation operation,
    @Default("false")
        @JsonPropertyDescription("Reports what the run would do, and changes no data.")
        boolean dryRun) {}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** What to run. */
@ValidationRule(value = "self == oldSelf", message = "is immutable: make a new MaintenanceRun")
@ValidationRule(
    value = "has(self.restore) == (self.operation == 'Restore')",
    message = "operation Restore needs spec.restore, and no other operation takes it")
public record MaintenanceRunSpec(
    @Required @JsonPropertyDescription("The LanceTable to work on.") LocalRef tableRef,
    @Required
        @JsonPropertyDescription(
            "Cleanup, Compaction, Indexing, RowExpiry and Promotion need their section in the table's policy. Verify, Restore and DisableAutoCleanup need no policy.")
        Operation operation,
    @JsonPropertyDescription("Which version a Restore makes the head again.")
        @Nullable RestoreSpec restore,
    @Default("false")
        @JsonPropertyDescription("Reports what the run would do, and changes no data.")
        boolean dryRun) {}

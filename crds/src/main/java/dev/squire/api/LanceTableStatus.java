package dev.squire.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table as Squire last saw it. */
public record LanceTableStatus(
    @JsonPropertyDescription(Schemas.OBSERVED_GENERATION) long observedGeneration,
    @JsonPropertyDescription("The head of the main branch.") @Nullable Long latestVersion,
    @JsonPropertyDescription("How many versions the main branch has.") @Nullable Long versionCount,
    @JsonPropertyDescription("How many fragments the head has.") @Nullable Long fragmentCount,
    @JsonPropertyDescription("How many rows the head has, without deleted ones.")
        @Nullable Long rowCount,
    @JsonPropertyDescription("How many ReaderLeases hold a version.") @Nullable Long activeLeases,
    @JsonPropertyDescription(
            "An opaque digest of where the table is. LanceTables for the same table have the same.")
        @Nullable String location,
    @JsonPropertyDescription("The last and the next cleanup.") @Nullable OperationStatus cleanup,
    @JsonPropertyDescription("The last and the next compaction.")
        @Nullable OperationStatus compaction,
    @JsonPropertyDescription("The last verification.") @Nullable OperationStatus verify,
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription(
            "Ready: the table can be read and its policy applied. Maintained: no operation's latest run has failed. RivalCleaner: Lance's own auto-cleanup is on.")
        List<Condition> conditions)
    implements Status {

  public LanceTableStatus {
    conditions = requireNonNullElse(conditions, List.of());
  }

  public OperationStatus of(Operation operation) {
    OperationStatus status =
        switch (operation) {
          case CLEANUP -> cleanup;
          case COMPACTION -> compaction;
          case VERIFY -> verify;
        };
    return requireNonNullElse(status, OperationStatus.NONE);
  }
}

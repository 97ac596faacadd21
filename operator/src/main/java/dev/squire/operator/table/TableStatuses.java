package dev.squire.operator.table;

import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.api.Reason;
import dev.squire.operator.kube.Conditions;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.policy.Policy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a LanceTable's whole status. */
final class TableStatuses {
  private TableStatuses() {}

  /** While the table cannot be read, its figures stay as they were last seen. */
  static LanceTableStatus of(
      LanceTable table,
      Assessment assessment,
      long activeLeases,
      Map<Operation, OperationStatus> operations,
      Instant now) {
    LanceTableStatus before = table.getStatus();
    Sighting seen = assessment.sighting();
    Conditions make = new Conditions(table, now);
    List<Condition> conditions = new ArrayList<>();
    conditions.add(ready(make, assessment));
    if (assessment.policy() != null && assessment.problem() == null) {
      conditions.add(maintained(make, assessment.policy(), operations));
    }
    (seen == null
            ? before.condition(Condition.RIVAL_CLEANER)
            : Optional.of(rivalCleaner(make, seen)))
        .ifPresent(conditions::add);

    Function<Operation, @Nullable OperationStatus> operation =
        key -> OperationStatus.NONE.equals(operations.get(key)) ? null : operations.get(key);
    return new LanceTableStatus(
        table.getMetadata().getGeneration(),
        seen == null ? before.latestVersion() : Long.valueOf(seen.latestVersion()),
        seen == null ? before.versionCount() : Long.valueOf(seen.versionCount()),
        seen == null ? before.fragmentCount() : Long.valueOf(seen.fragmentCount()),
        seen == null ? before.rowCount() : Long.valueOf(seen.rowCount()),
        activeLeases,
        seen == null ? before.location() : seen.location(),
        operation.apply(Operation.CLEANUP),
        operation.apply(Operation.COMPACTION),
        operation.apply(Operation.VERIFY),
        conditions);
  }

  private static Condition ready(Conditions make, Assessment assessment) {
    Problem problem = assessment.problem();
    if (problem != null) {
      return make.of(Condition.READY, false, problem.reason(), problem.getMessage());
    }
    return make.of(
        Condition.READY,
        true,
        Reason.AVAILABLE,
        assessment.policy() == null
            ? "The table can be leased. It has no policy, so nothing maintains it."
            : "The table can be leased, and its policy applies.");
  }

  private static Condition maintained(
      Conditions make, Policy policy, Map<Operation, OperationStatus> operations) {
    for (Operation operation : Operation.values()) {
      OperationStatus status = operations.getOrDefault(operation, OperationStatus.NONE);
      if (status.failure() != null && policy.allows(operation)) {
        return make.of(
            Condition.MAINTAINED,
            Condition.FALSE,
            status.failure().reason(),
            "MaintenanceRun %s: %s".formatted(status.lastRun(), status.failure().message()));
      }
    }
    return make.of(
        Condition.MAINTAINED, true, Reason.NO_FAILURES, "No operation's latest run has failed.");
  }

  private static Condition rivalCleaner(Conditions make, Sighting seen) {
    if (seen.autoCleanup().isEmpty()) {
      return make.of(
          Condition.RIVAL_CLEANER, false, Reason.AUTO_CLEANUP_OFF, "Lance's auto-cleanup is off.");
    }
    return make.of(
        Condition.RIVAL_CLEANER,
        true,
        Reason.AUTO_CLEANUP_ON,
        "Writers run Lance's auto-cleanup on this table %s. It ignores the RetentionPolicy, and spares a leased version only through its tag (spec.tagLeasedVersions). To turn it off, remove lance.auto_cleanup.interval from the table's config."
            .formatted(seen.autoCleanup()));
  }
}

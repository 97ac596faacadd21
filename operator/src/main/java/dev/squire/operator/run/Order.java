package dev.squire.operator.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunSpec;
import dev.squire.api.MaintenanceRunStatus.Stage;
import dev.squire.api.Operation;
import dev.squire.api.Reason;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.RetentionPolicySpec;
import dev.squire.api.UsageStatus;
import dev.squire.api.WorkerSpec;
import dev.squire.operator.kube.Names;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.storage.Destination;
import dev.squire.operator.worker.Assignment;
import dev.squire.operator.worker.Launch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a run's table and policy ask of its worker.
 *
 * @param policy null only for an operation that needs none
 */
record Order(MaintenanceRunSpec run, LanceTable table, @Nullable Policy policy) {

  /**
   * @param policies finds a policy of the run's namespace by name
   * @throws Problem naming what the run must wait for
   */
  static Order of(
      MaintenanceRun run,
      Optional<LanceTable> found,
      Function<String, Optional<RetentionPolicy>> policies) {
    LanceTable table =
        found.orElseThrow(
            () ->
                new Problem(
                    Reason.TABLE_NOT_FOUND,
                    "There is no LanceTable %s in this namespace. The run starts once there is."
                        .formatted(run.getSpec().tableRef().name())));
    if (table.isMarkedForDeletion()) {
      throw new Problem(Reason.TABLE_NOT_READY, "The LanceTable is being deleted.");
    }
    Suspension.of(run, table, policies)
        .ifPresent(
            suspended -> {
              throw suspended;
            });
    Operation operation = run.getSpec().operation();
    return new Order(
        run.getSpec(),
        table,
        run.getSpec().section().isPresent()
            ? requiredPolicy(operation, table, policies)
            : optionalPolicy(table, policies));
  }

  private static Policy requiredPolicy(
      Operation operation, LanceTable table, Function<String, Optional<RetentionPolicy>> policies) {
    Policy policy =
        Policy.of(table, policies)
            .filter(found -> found.spec().section(operation).isPresent())
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.NOT_CONFIGURED,
                        "The run takes its settings from the table's policy. Set the LanceTable's spec.policyRef to a RetentionPolicy with a %s section."
                            .formatted(operation.section().orElseThrow())));
    LanceTableStatus status = table.getStatus();
    if (status.observedGeneration() != table.getMetadata().getGeneration()) {
      throw new Problem(Reason.QUEUED, "Waiting for the operator to look at the table.");
    }
    if (!status.holds(Condition.READY)) {
      throw new Problem(
          Reason.TABLE_NOT_READY, status.condition(Condition.READY).orElseThrow().message());
    }
    return policy;
  }

  /**
   * Verify, Restore and a rebuild are most wanted when something is wrong, so they wait for neither
   * a Ready table nor a policy.
   */
  private static @Nullable Policy optionalPolicy(
      LanceTable table, Function<String, Optional<RetentionPolicy>> policies) {
    try {
      return Policy.of(table, policies).orElse(null);
    } catch (Problem reportedOnTheTable) {
      return null;
    }
  }

  boolean dryRun() {
    return (run.dryRun() && run.operation() != Operation.VERIFY)
        || (policy != null && policy.isDry(run.operation()));
  }

  /** How many workers may share the work. */
  int workers() {
    return run.operation() == Operation.COMPACTION && !dryRun()
        ? requireNonNull(sections().compaction()).workers()
        : 1;
  }

  WorkerSpec worker() {
    return requireNonNullElse(policy == null ? null : policy.spec().worker(), WorkerSpec.DEFAULT);
  }

  Duration timeout() {
    return policy == null ? Policy.DEFAULT_TIMEOUT : policy.timeout();
  }

  /**
   * @param shards how many workers the launch has
   */
  Assignment assignment(Launch launch, Destination destination, int shards, boolean jsonLogs) {
    List<String> arguments = new ArrayList<>(Commands.of(run, table.getSpec(), policy));
    arguments.addAll(
        1, List.of("--run-id=" + launch.id(), destination.uri().toString(), "-o", "json"));
    if (dryRun()) {
      arguments.add("--dry-run");
    }
    UsageStatus usage = table.getStatus().usage();
    if (run.operation() == Operation.CLEANUP && usage != null && usage.message() != null) {
      arguments.add("--measure");
    }
    if (jsonLogs) {
      arguments.add(
          "--log-as=%s/%s".formatted(Names.of(table), launch.run().getMetadata().getName()));
    }
    Stage stage = launch.attempt().stage();
    if (stage != null) {
      arguments.add("--stage=" + stage.label());
    }
    if (launch.isSharded()) {
      arguments.add("--shards=" + shards);
    }
    return new Assignment(arguments, shards, destination, worker());
  }

  private RetentionPolicySpec sections() {
    return requireNonNull(policy).spec();
  }
}

package dev.squire.operator.run;

import static java.util.Objects.requireNonNull;

import dev.squire.api.CleanupSpec;
import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.Operation;
import dev.squire.api.Reason;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.WorkerSpec;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.policy.Policy;
import dev.squire.store.TableUri;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a run's table and policy ask of its worker.
 *
 * @param flags the command's flags, each with its value attached so that no value can pass for a
 *     flag
 */
record Order(
    LanceTable table,
    String command,
    List<String> flags,
    boolean dryRun,
    WorkerSpec worker,
    Duration timeout) {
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
    return switch (run.getSpec().operation()) {
      case CLEANUP -> cleanup(run, table, policy(run, table, policies));
      case COMPACTION -> compaction(run, table, policy(run, table, policies));
      case VERIFY -> verify(table, policies);
    };
  }

  private static Policy policy(
      MaintenanceRun run, LanceTable table, Function<String, Optional<RetentionPolicy>> policies) {
    Operation operation = run.getSpec().operation();
    Policy policy =
        Policy.of(table, policies)
            .filter(found -> found.allows(operation))
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.NOT_CONFIGURED,
                        "The run takes its settings from the table's policy. Set the LanceTable's spec.policyRef to a RetentionPolicy with a %s section."
                            .formatted(operation.label())));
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

  private static Order cleanup(MaintenanceRun run, LanceTable table, Policy policy) {
    CleanupSpec cleanup = requireNonNull(policy.spec().cleanup());
    CleanupSpec.Keep keep = cleanup.keep();
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--keep-within=" + keep.within(),
                "--keep-last=" + keep.last(),
                "--keep-hourly=" + keep.hourly(),
                "--keep-daily=" + keep.daily(),
                "--keep-weekly=" + keep.weekly(),
                "--keep-monthly=" + keep.monthly(),
                "--time-zone=" + policy.spec().timeZone(),
                "--orphan-age=" + cleanup.orphanAge(),
                "--settle=" + cleanup.settle()));
    if (cleanup.maxRequestsPerSecond() != null) {
      flags.add("--max-requests-per-second=" + cleanup.maxRequestsPerSecond());
    }
    if (cleanup.allowUnsafe()) {
      flags.add("--allow-unsafe");
    }
    flags.addAll(accepted(table));
    return of(
        table, "cleanup", flags, run.getSpec().dryRun() || cleanup.dryRun(), Optional.of(policy));
  }

  private static Order compaction(MaintenanceRun run, LanceTable table, Policy policy) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--target-rows="
                    + requireNonNull(policy.spec().compaction()).targetRowsPerFragment()));
    if (!table.getSpec().tagLeasedVersions()) {
      flags.add("--no-tag");
    }
    return of(table, "compact", flags, run.getSpec().dryRun(), Optional.of(policy));
  }

  /**
   * It is most wanted when something is wrong, so it waits for neither a Ready table nor a policy.
   */
  private static Order verify(
      LanceTable table, Function<String, Optional<RetentionPolicy>> policies) {
    Optional<Policy> policy;
    try {
      policy = Policy.of(table, policies);
    } catch (Problem reportedOnTheTable) {
      policy = Optional.empty();
    }
    return of(table, "verify", accepted(table), false, policy);
  }

  private static List<String> accepted(LanceTable table) {
    return table.getSpec().acceptUnclassified().stream().map(name -> "--accept=" + name).toList();
  }

  private static Order of(
      LanceTable table,
      String command,
      List<String> flags,
      boolean dryRun,
      Optional<Policy> policy) {
    return new Order(
        table,
        command,
        flags,
        dryRun,
        policy.map(found -> found.spec().worker()).orElse(WorkerSpec.DEFAULT),
        policy.map(Policy::timeout).orElse(Policy.DEFAULT_TIMEOUT));
  }

  /** The arguments of {@code squire}. */
  List<String> arguments(TableUri uri, String workerId) {
    List<String> arguments =
        new ArrayList<>(List.of(command, "--run-id=" + workerId, uri.toString(), "-o", "json"));
    arguments.addAll(flags);
    if (dryRun) {
      arguments.add("--dry-run");
    }
    return arguments;
  }
}

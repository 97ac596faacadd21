package dev.squire.operator.policy;

import dev.squire.api.CleanupSpec;
import dev.squire.api.LanceTable;
import dev.squire.api.Operation;
import dev.squire.api.Reason;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.RetentionPolicySpec;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.schedule.Schedule;
import dev.squire.retention.KeepPolicy;
import dev.squire.time.Durations;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A RetentionPolicy that has been checked. */
public final class Policy {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofHours(6);

  private final RetentionPolicySpec spec;
  private final Map<Operation, Schedule> schedules = new EnumMap<>(Operation.class);
  private final Duration timeout;

  private Policy(RetentionPolicySpec spec) {
    this.spec = spec;
    ZoneId zone = zone(spec.timeZone());
    CleanupSpec cleanup = spec.cleanup();
    if (cleanup != null) {
      schedule(Operation.CLEANUP, cleanup.schedule(), zone);
      check(cleanup, zone);
    }
    if (spec.compaction() != null) {
      schedule(Operation.COMPACTION, spec.compaction().schedule(), zone);
    }
    String limit = spec.worker() == null ? null : spec.worker().timeout();
    this.timeout = limit == null ? DEFAULT_TIMEOUT : duration("worker.timeout", limit);
    if (timeout.compareTo(Duration.ofSeconds(1)) < 0) {
      throw new IllegalArgumentException(
          "spec.worker.timeout is under a second. Write how long a run may take, such as 6h.");
    }
  }

  /**
   * @throws Problem if it is invalid
   */
  public static Policy of(RetentionPolicy policy) {
    try {
      return new Policy(policy.getSpec());
    } catch (IllegalArgumentException e) {
      throw new Problem(
          Reason.INVALID_POLICY,
          "RetentionPolicy %s: %s".formatted(policy.getMetadata().getName(), e.getMessage()),
          e);
    }
  }

  /**
   * The policy that a table refers to, if it refers to one.
   *
   * @param policies finds a policy of the table's namespace by name
   * @throws Problem if it is missing or invalid
   */
  public static Optional<Policy> of(
      LanceTable table, Function<String, Optional<RetentionPolicy>> policies) {
    return Optional.ofNullable(table.getSpec().policyRef())
        .map(
            ref ->
                policies
                    .apply(ref.name())
                    .orElseThrow(
                        () ->
                            new Problem(
                                Reason.POLICY_NOT_FOUND,
                                "There is no RetentionPolicy %s in namespace %s. Create it, or correct the table's spec.policyRef. Leases work meanwhile."
                                    .formatted(ref.name(), table.getMetadata().getNamespace()))))
        .map(Policy::of);
  }

  public RetentionPolicySpec spec() {
    return spec;
  }

  /** Whether the operation has its section, or needs none. */
  public boolean allows(Operation operation) {
    return switch (operation) {
      case CLEANUP -> spec.cleanup() != null;
      case COMPACTION -> spec.compaction() != null;
      case VERIFY -> true;
    };
  }

  public Optional<Schedule> schedule(Operation operation) {
    return Optional.ofNullable(schedules.get(operation));
  }

  public Duration timeout() {
    return timeout;
  }

  private void schedule(Operation operation, @Nullable String line, ZoneId zone) {
    if (line != null) {
      schedules.put(
          operation, field(operation.label() + ".schedule", () -> Schedule.parse(line, zone)));
    }
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "spec.timeZone: '%s' is not a time zone. Write a name such as UTC or Europe/Paris."
              .formatted(name),
          e);
    }
  }

  /** Applies the checks that the worker will apply, so that they fail here and not at night. */
  private static void check(CleanupSpec cleanup, ZoneId zone) {
    CleanupSpec.Keep keep = cleanup.keep();
    KeepPolicy rules =
        new KeepPolicy(
            duration("cleanup.keep.within", keep.within()),
            keep.last(),
            keep.hourly(),
            keep.daily(),
            keep.weekly(),
            keep.monthly(),
            zone);
    Duration orphanAge = duration("cleanup.orphanAge", cleanup.orphanAge());
    Duration settle = duration("cleanup.settle", cleanup.settle());
    field(
        "cleanup",
        () -> new CleanupPolicy(rules, orphanAge, settle, cleanup.allowUnsafe(), Set.of()));
  }

  private static Duration duration(String path, String text) {
    return field(path, () -> Durations.parse(text));
  }

  private static <T> T field(String path, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("spec." + path + ": " + e.getMessage(), e);
    }
  }
}

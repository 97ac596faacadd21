package dev.squire.operator.table;

import dev.squire.api.Api;
import dev.squire.api.Condition;
import dev.squire.api.Failure;
import dev.squire.api.LanceTable;
import dev.squire.api.LocalRef;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunSpec;
import dev.squire.api.MaintenanceRunStatus;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.operator.schedule.Position;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's runs of one operation. */
record RunHistory(LanceTable table, Operation operation, List<MaintenanceRun> runs) {
  static RunHistory of(LanceTable table, Operation operation, List<MaintenanceRun> all) {
    return new RunHistory(
        table,
        operation,
        all.stream().filter(run -> run.getSpec().operation() == operation).toList());
  }

  /** The run for a slot. Its name comes from the slot, so making it twice makes one. */
  MaintenanceRun runFor(Instant slot) {
    String name = table.getMetadata().getName();
    MaintenanceRun run = new MaintenanceRun();
    run.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(table.getMetadata().getNamespace())
            .withName(
                String.join(
                    "-",
                    name,
                    operation.label(),
                    DateTimeFormatter.ofPattern("uuuuMMdd-HHmm")
                        .format(slot.atOffset(ZoneOffset.UTC))))
            .withLabels(Map.of(Api.TABLE_LABEL, name))
            .withAnnotations(Map.of(Api.SLOT_ANNOTATION, slot.toString()))
            .build());
    run.addOwnerReference(table).setController(true);
    run.setSpec(new MaintenanceRunSpec(new LocalRef(name), operation, false));
    return run;
  }

  /** While this holds, slots that fall due wait and collapse into one. */
  boolean hasScheduledRunUnderWay() {
    return scheduled().anyMatch(run -> !run.getStatus().finished());
  }

  /**
   * The operation's status, with the newest outcome among the runs and the given place in the
   * schedule.
   */
  OperationStatus status(@Nullable Position position, boolean halted) {
    OperationStatus before = table.getStatus().of(operation);
    String lastRun = before.lastRun();
    Instant lastRunTime = before.lastRunTime();
    Instant lastSuccessTime = before.lastSuccessTime();
    Failure failure = before.failure();
    for (MaintenanceRun run : runs) {
      MaintenanceRunStatus status = run.getStatus();
      Instant time = status.failure() == null ? status.completionTime() : status.failure().time();
      if (time == null) {
        continue;
      }
      if (lastRunTime == null || !time.isBefore(lastRunTime)) {
        lastRun = run.getMetadata().getName();
        lastRunTime = time;
        failure = status.failure();
      }
      boolean counts =
          status.holds(Condition.SUCCEEDED)
              && status.attempt() != null
              && !status.attempt().dryRun();
      if (counts && (lastSuccessTime == null || time.isAfter(lastSuccessTime))) {
        lastSuccessTime = time;
      }
    }
    return new OperationStatus(
        position == null ? null : position.schedule().toString(),
        position == null ? null : position.through(),
        position == null || halted ? null : position.next(),
        lastRun,
        lastRunTime,
        lastSuccessTime,
        failure);
  }

  /**
   * The finished scheduled runs beyond the limit. A run stays until the table's stored status is
   * past its slot, since until then its name is what stops the slot from running again.
   */
  List<MaintenanceRun> surplus(int limit) {
    Instant through = table.getStatus().of(operation).scheduledThrough();
    return scheduled()
        .filter(run -> run.getStatus().finished())
        .sorted(Comparator.comparing(RunHistory::slot).reversed())
        .skip(limit)
        // Times in UTC and in whole seconds sort as text.
        .filter(run -> through == null || slot(run).compareTo(through.toString()) <= 0)
        .toList();
  }

  private Stream<MaintenanceRun> scheduled() {
    return runs.stream().filter(run -> run.hasOwnerReferenceFor(table) && !slot(run).isEmpty());
  }

  private static String slot(MaintenanceRun run) {
    return run.getMetadata().getAnnotations().getOrDefault(Api.SLOT_ANNOTATION, "");
  }
}

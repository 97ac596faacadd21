package dev.squire.operator.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.MaintenanceRunStatus;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.operator.Fixtures;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunHistoryTest {
  private final LanceTable table =
      Fixtures.resource(
          LanceTable.class,
          "docs",
          "status: {cleanup: {scheduledThrough: '2026-01-01T02:00:00Z'}}");

  @Test
  void aRunIsNamedForItsSlot() {
    assertThat(scheduled(2).getMetadata().getName()).isEqualTo("docs-cleanup-20260101-0200");
  }

  @Test
  void onlyScheduledRunsBehindTheStoredMarkArePruned() {
    MaintenanceRun byAPerson = scheduled(0);
    byAPerson.getMetadata().setOwnerReferences(List.of());
    List<MaintenanceRun> runs = List.of(byAPerson, scheduled(1), scheduled(2), scheduled(3));

    assertThat(history(runs).surplus(0)).containsExactlyInAnyOrder(runs.get(1), runs.get(2));
    assertThat(history(runs).surplus(2)).containsExactly(runs.get(1));
  }

  @Test
  void theLastSuccessOutlastsItsRun() {
    OperationStatus seen = history(List.of(scheduled(1), scheduled(2))).status(null, false);
    table.setStatus(
        new LanceTableStatus(1, null, null, null, null, null, null, seen, null, null, List.of()));

    assertThat(history(List.of()).status(null, false).lastSuccessTime())
        .isEqualTo("2026-01-01T02:00:05Z");
  }

  private RunHistory history(List<MaintenanceRun> runs) {
    return RunHistory.of(table, Operation.CLEANUP, runs);
  }

  private MaintenanceRun scheduled(int hour) {
    Instant slot = Instant.parse("2026-01-01T00:00:00Z").plus(Duration.ofHours(hour));
    MaintenanceRun run = history(List.of()).runFor(slot);
    Condition succeeded =
        new Condition(Condition.SUCCEEDED, Condition.TRUE, "Completed", "", 1, slot);
    run.setStatus(
        new MaintenanceRunStatus(
            1,
            new MaintenanceRunStatus.Attempt(1, slot, slot, false, false),
            slot,
            slot.plusSeconds(5),
            null,
            null,
            null,
            List.of(succeeded)));
    return run;
  }
}

package dev.squire.operator.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.RetentionPolicy;
import dev.squire.erasure.ErasurePolicy;
import dev.squire.json.Json;
import dev.squire.json.JsonText;
import dev.squire.operation.ErasureHandler;
import dev.squire.operator.TestOperator;
import dev.squire.operator.worker.WorkerState;
import dev.squire.report.ErasureResult;
import dev.squire.report.RunReport;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ErasureStatusTest {
  private final TestOperator operator = new TestOperator(3);

  @Test
  void anObstacleIsNamedAndTriedAgainUntilItGoes() {
    maintain("32h");
    assertThat(condition().status()).isEqualTo(Condition.UNKNOWN);
    assertThat(operator.workers.started.get(0)).contains("erase", "--within=32h");

    for (int minutes : List.of(1, 2, 4, 8, 16, 32, 60, 60)) {
      end(RunReport.State.REFUSED, ErasureResult.INCOMPLETE, null);
      assertThat(condition().reason()).isEqualTo("ErasureBlocked");
      assertThat(condition().message()).contains("Tag audit");
      operator.advanceSeconds(minutes * 60L - 10);
      assertThat(running()).isEmpty();
      operator.advanceSeconds(20);
    }
    Instant through = operator.time.now();
    end(RunReport.State.SUCCEEDED, "Succeeded", through);

    assertThat(status().erasedThrough()).isEqualTo(through);
    assertThat(condition().holds()).isTrue();
  }

  @Test
  void aSuspendedTableIsLateBeforeItsDeadline() {
    maintain("130m");
    Instant through = operator.time.now();
    end(RunReport.State.SUCCEEDED, "Succeeded", through);
    operator.patch(LanceTable.class, "t", "spec: {suspend: true}");

    operator.advance(Duration.ofMinutes(95));
    assertThat(condition().holds()).isTrue();
    operator.advance(Duration.ofMinutes(10));
    assertThat(condition().reason()).isEqualTo("ErasureLate");
    assertThat(status().erasedThrough()).isEqualTo(through);
  }

  @Test
  void anIdleTableIsFoundLateOnTime() {
    operator.skip(Duration.ofDays(1));
    maintain("130m");
    Instant through = operator.time.now();
    end(RunReport.State.SUCCEEDED, "Succeeded", through);
    operator.patch(LanceTable.class, "t", "spec: {suspend: true}");
    ErasurePolicy rules = ErasureHandler.rules(operator.get(RetentionPolicy.class, "p").getSpec());
    Instant late = through.plus(rules.gathering()).plus(rules.roundLimit());

    operator.advance(Duration.between(operator.time.now(), late).minusSeconds(1));
    assertThat(condition().holds()).isTrue();
    operator.advanceSeconds(2);
    assertThat(condition().reason()).isEqualTo("ErasureLate");
  }

  private void maintain(String within) {
    operator.create(RetentionPolicy.class, "p", "spec: {erasure: {within: %s}}".formatted(within));
    operator.createTable("policyRef: {name: p}");
    operator.advanceSeconds(60);
  }

  private Optional<String> running() {
    return operator.names(MaintenanceRun.class).stream()
        .filter(name -> !operator.get(MaintenanceRun.class, name).getStatus().finished())
        .findAny();
  }

  private void end(RunReport.State state, String reason, @Nullable Instant erasedThrough) {
    String run = running().orElseThrow();
    String result =
        JsonText.compact(
            Json.object("startedAt", operator.time.now(), "erasedThrough", erasedThrough));
    operator.workers.states.put(
        run, new WorkerState.Reported(new RunReport(state, reason, "Tag audit", result)));
    operator
        .controller(MaintenanceRun.class)
        .raiseEvent(new ResourceID(run, TestOperator.NAMESPACE));
    operator.advanceSeconds(5);
  }

  private LanceTableStatus status() {
    return operator.get(LanceTable.class, "t").getStatus();
  }

  private Condition condition() {
    return status().condition(Condition.ERASURE_ON_TIME).orElseThrow();
  }
}

package dev.squire.operator.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.fake.MemoryStore;
import dev.squire.operator.TestOperator;
import dev.squire.operator.table.observe.RelatedResources;
import dev.squire.operator.table.state.TableState;
import dev.squire.operator.worker.WorkerState;
import dev.squire.report.RunReport;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableReconcilerTest {
  private final TestOperator operator = new TestOperator(3);

  @Test
  void anUnchangedTableCostsTwoListingsAnIntervalAndNoWrite() {
    operator.createTable("");
    long revision = operator.api.revision();
    operator.requests.clear();

    operator.advance(TestOperator.OBSERVE_INTERVAL.multipliedBy(10));

    assertThat(operator.requests).hasSize(20).containsOnly(MemoryStore.Verb.LIST);
    assertThat(operator.api.revision()).isEqualTo(revision);
  }

  @Test
  void aNewVersionShowsAfterOneInterval() {
    operator.createTable("");
    operator.lance.overwrite();
    operator.advance(TestOperator.OBSERVE_INTERVAL);

    assertThat(table().getStatus().latestVersion()).isEqualTo(4);
  }

  @Test
  void observingATableLeavesEvenAStrayPin() {
    operator.createTable("");
    operator.createOnTable(ReaderLease.class, "reader", "");
    operator.api.delete(ReaderLease.class, TestOperator.NAMESPACE, "reader");
    operator.restart();
    operator.requests.clear();
    TableState state = operator.tables().of(table());

    for (int i = 0; i < 5; i++) {
      state
          .observer()
          .observe(
              new RelatedResources(table(), operator.watches()),
              Optional.empty(),
              state.connection(),
              (listing, interval) -> {});
      operator.time.sleep(TestOperator.OBSERVE_INTERVAL);
    }

    assertThat(operator.requests)
        .isNotEmpty()
        .doesNotContain(MemoryStore.Verb.PUT, MemoryStore.Verb.DELETE);
    assertThat(operator.pins()).hasSize(1);
  }

  @Test
  void aBrokenTableIsTriedLessAndLessOftenAndRecovers() {
    operator.storeIsDown = true;
    operator.createTable("");
    operator.advanceSeconds(12);
    assertThat(operator.requests).hasSize(5);

    operator.advanceSeconds(600);
    operator.requests.clear();
    operator.advanceSeconds(1200);
    assertThat(operator.requests).hasSize(10);

    operator.storeIsDown = false;
    operator.advanceSeconds(120);
    assertThat(operator.reason(LanceTable.class, "t")).isEqualTo(ConditionReason.AVAILABLE);
  }

  @Test
  void aPolicyThatComesLateAppliesAtOnce() {
    operator.createTable("policyRef: {name: p}");
    operator.advanceSeconds(600);
    assertThat(operator.reason(LanceTable.class, "t")).isEqualTo(ConditionReason.POLICY_NOT_FOUND);

    operator.create(RetentionPolicy.class, "p", "spec: {}");

    assertThat(operator.reason(LanceTable.class, "t")).isEqualTo(ConditionReason.AVAILABLE);
  }

  @Test
  void aSlotGetsOneRunAtItsTimeWhateverRestartsComeAfter() {
    operator.create(RetentionPolicy.class, "p", "spec: {cleanup: {schedule: '5 * * * *'}}");
    operator.createTable("policyRef: {name: p}");

    operator.advanceSeconds(299);
    assertThat(operator.names(MaintenanceRun.class)).isEmpty();
    operator.advanceSeconds(1);
    assertThat(operator.names(MaintenanceRun.class)).containsExactly("t-cleanup-20260302-0005");

    operator.delete(MaintenanceRun.class, "t-cleanup-20260302-0005");
    operator.restart();
    operator.advanceSeconds(60);
    assertThat(operator.names(MaintenanceRun.class)).isEmpty();
  }

  @Test
  void theSlotsOfASuspensionCollapseIntoOneRun() {
    operator.create(RetentionPolicy.class, "p", "spec: {cleanup: {schedule: '* * * * *'}}");
    operator.createTable("policyRef: {name: p}, suspend: true");
    operator.advanceSeconds(330);

    operator.patch(LanceTable.class, "t", "spec: {suspend: false}");

    assertThat(operator.names(MaintenanceRun.class)).containsExactly("t-cleanup-20260302-0005");
  }

  @Test
  void workThatAWorkerHasRefusedGetsNoSecondRunUntilThePolicyChanges() {
    operator.create(
        RetentionPolicy.class,
        "p",
        "spec: {cleanup: {keep: {within: 10m}, when: {versions: 2, minInterval: 1s}}}");
    operator.createTable("policyRef: {name: p}");
    operator.advanceSeconds(640);
    RunReport refusal = new RunReport(RunReport.State.REFUSED, "UnknownFormat", "No.", null);
    operator.workers.states.replaceAll((run, running) -> new WorkerState.Reported(refusal));

    operator.advanceSeconds(3600);
    assertThat(operator.workers.started).hasSize(1);

    operator.patch(RetentionPolicy.class, "p", "spec: {historyLimit: 5}");
    operator.advanceSeconds(1);
    assertThat(operator.workers.started).hasSize(2);
  }

  @Test
  void aDeletedTableWaitsForItsLeasesTakesNoNewOneAndLeavesNothingInMemory() {
    operator.createTable("");
    operator.createOnTable(ReaderLease.class, "reader", "version: 2, leaseDurationSeconds: 60");

    operator.delete(LanceTable.class, "t");
    operator.createOnTable(ReaderLease.class, "late", "version: 1");
    operator.advanceSeconds(59);
    assertThat(operator.reason(LanceTable.class, "t")).isEqualTo(ConditionReason.DELETING);
    assertThat(operator.pinnedVersions()).containsExactly(2L);

    operator.advanceSeconds(5);
    assertThat(operator.names(LanceTable.class)).isEmpty();
    assertThat(operator.pins()).isEmpty();
    assertThat(operator.tables().all()).isEmpty();
  }

  private LanceTable table() {
    return operator.get(LanceTable.class, "t");
  }
}

package dev.squire.operator.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.fake.MemoryStore.Verb;
import dev.squire.operator.TestOperator;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class IdleTableTest {
  private final TestOperator operator = new TestOperator(3);

  @Test
  void itIsLookedAtLessAndLessOftenDownToOneRequestInTenMinutes() {
    operator.createTable("");
    long revision = operator.api.revision();

    List<Integer> perHour = new ArrayList<>();
    for (int hour = 0; hour < 6; hour++) {
      perHour.add(requestsDuring(Duration.ofHours(1)).size());
    }

    assertThat(perHour.subList(0, 4)).doesNotHaveDuplicates().isSortedAccordingTo((a, b) -> b - a);
    assertThat(perHour).endsWith(6, 6);
    assertThat(operator.api.revision()).isEqualTo(revision);
  }

  @Test
  void aRestartLeavesItIdle() {
    createIdleTable("");
    operator.restart();
    operator.advanceSeconds(1);

    assertThat(requestsDuring(Duration.ofHours(1))).hasSize(6);
  }

  @Test
  void aNewVersionShowsWithinTwoLooksAndTheNextWithinAnInterval() {
    createIdleTable("");
    operator.advance(Duration.ofMinutes(10));

    operator.lance.overwrite();
    operator.advance(Duration.ofMinutes(20));
    assertThat(latestVersion()).isEqualTo(4);

    operator.lance.overwrite();
    operator.advance(TestOperator.OBSERVE_INTERVAL);
    assertThat(latestVersion()).isEqualTo(5);
  }

  @Test
  void aLeaseGetsTheNewestVersionAtOnceAndTheStatusFollows() {
    createIdleTable("");
    operator.advance(TestOperator.OBSERVE_INTERVAL);
    operator.lance.overwrite();

    lease("");

    assertThat(operator.pinnedVersions()).containsExactly(4L);
    assertThat(latestVersion()).isEqualTo(4);
  }

  @Test
  void leasesAddNoRequestsOfTheirOwnAndTheirOwnerShowsThatItLives() {
    createIdleTable("");
    lease("version: 2");
    operator.advance(Duration.ofMinutes(5));

    List<Verb> requests = requestsDuring(Duration.ofHours(1));

    assertThat(requests).containsOnly(Verb.LIST, Verb.PUT);
    assertThat(requests).filteredOn(Verb.LIST::equals).hasSize(2 * 12);
    assertThat(requests).filteredOn(Verb.PUT::equals).hasSizeBetween(4, 6);
  }

  @Test
  void aPinThatSomeoneRemovesIsBackWithinFiveMinutes() {
    createIdleTable("");
    lease("version: 2");

    for (int i = 0; i < 5; i++) {
      operator.advance(Duration.ofMinutes(7));
      removePin();
      operator.advance(Duration.ofMinutes(5));
      assertThat(operator.pinnedVersions()).containsExactly(2L);
    }
  }

  @Test
  void aPinThatSomeoneRemovesIsBackAsSoonAsACleanupIsAskedFor() {
    operator.create(RetentionPolicy.class, "p", "spec: {cleanup: {keep: {within: 1h}}}");
    createIdleTable("policyRef: {name: p}");
    lease("version: 2");
    operator.advance(Duration.ofMinutes(10));
    awaitLook();
    operator.advance(TestOperator.OBSERVE_INTERVAL);
    removePin();

    operator.createOnTable(MaintenanceRun.class, "r", "operation: Cleanup");

    assertThat(operator.pinnedVersions()).containsExactly(2L);
    // And within an interval while the worker runs.
    operator.advance(Duration.ofMinutes(10));
    awaitLook();
    assertThat(operator.reason(MaintenanceRun.class, "r")).isEqualTo(ConditionReason.RUNNING);
    removePin();
    operator.advance(TestOperator.OBSERVE_INTERVAL);
    assertThat(operator.pinnedVersions()).containsExactly(2L);
  }

  @Test
  void aLeaseIsLostSoonAfterALookFindsItsTableDropped() {
    createIdleTable("");
    lease("version: 2");
    operator.advance(Duration.ofMinutes(10));
    awaitLook();

    operator.bucket.keys("").forEach(operator.bucket::delete);
    awaitLook();
    operator.advance(TestOperator.OBSERVE_INTERVAL.multipliedBy(3));

    assertThat(operator.reason(ReaderLease.class, "reader")).isEqualTo(ConditionReason.LOST);
  }

  @Test
  void aSlotGetsItsRunOnTime() {
    operator.create(RetentionPolicy.class, "p", "spec: {cleanup: {schedule: '7 * * * *'}}");
    createIdleTable("policyRef: {name: p}");

    operator.advanceSeconds(7 * 60 - 1);
    assertThat(operator.names(MaintenanceRun.class)).isEmpty();
    operator.advanceSeconds(1);
    assertThat(operator.names(MaintenanceRun.class)).hasSize(1);
  }

  @Test
  void aTriggerFiresAsSoonAsTimeHasMadeWork() {
    operator.create(
        RetentionPolicy.class,
        "p",
        "spec: {cleanup: {keep: {within: 1453m}, when: {versions: 2}}}");
    createIdleTable("policyRef: {name: p}");
    Instant start = operator.time.now();

    while (operator.names(MaintenanceRun.class).isEmpty()
        && operator.time.now().isBefore(start.plusSeconds(3600))) {
      operator.advanceSeconds(1);
    }

    assertThat(Duration.between(start, operator.time.now()))
        .isBetween(Duration.ofSeconds(12 * 60), Duration.ofSeconds(13 * 60 + 31));
  }

  private void createIdleTable(String fields) {
    operator.skip(Duration.ofDays(1));
    operator.createTable(fields);
  }

  private void lease(String fields) {
    operator.createOnTable(ReaderLease.class, "reader", "leaseDurationSeconds: 86400, " + fields);
    assertThat(operator.reason(ReaderLease.class, "reader")).isEqualTo(ConditionReason.GRANTED);
  }

  private void removePin() {
    operator.bucket.delete(operator.pins().get(0).key());
  }

  private void awaitLook() {
    while (!requestsDuring(Duration.ofSeconds(1)).contains(Verb.LIST)) {}
  }

  private List<Verb> requestsDuring(Duration span) {
    operator.requests.clear();
    operator.advance(span);
    return List.copyOf(operator.requests);
  }

  private Long latestVersion() {
    return operator.get(LanceTable.class, "t").getStatus().latestVersion();
  }
}

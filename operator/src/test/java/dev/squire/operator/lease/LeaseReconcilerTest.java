package dev.squire.operator.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.NoticeWriter;
import dev.squire.operator.TestOperator;
import dev.squire.operator.kube.Requeue;
import dev.squire.pin.Pin;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseReconcilerTest {
  private final TestOperator operator = new TestOperator(3);

  @BeforeEach
  void createTable() {
    operator.createTable("");
  }

  @Test
  void theHeadIsResolvedOnce() {
    lease("");
    operator.lance.overwrite();
    operator.advanceSeconds(45);
    renew();

    assertHolds(ConditionReason.GRANTED, 3L);
    assertThat(operator.get(ReaderLease.class, "reader").getStatus().version()).isEqualTo(3);
  }

  @Test
  void aLeaseThatHasEndedOrBeenRefusedGoesAheadOfOtherWorkOnlyOnceItsSpecChanges() {
    lease("version: 2");
    operator.createOnTable(ReaderLease.class, "refused", "version: 9");
    operator.advanceSeconds(60);
    assertHolds(ConditionReason.EXPIRED);
    assertThat(operator.api.list(ReaderLease.class, Map.of()))
        .hasSize(2)
        .noneMatch(Leases::awaitsAnswer);

    operator.controller(ReaderLease.class).setLagging(true);
    renew();
    operator.patch(ReaderLease.class, "refused", "spec: {version: 1}");
    operator.createOnTable(ReaderLease.class, "new", "");

    assertThat(operator.api.list(ReaderLease.class, Map.of()))
        .hasSize(3)
        .allMatch(Leases::awaitsAnswer);
  }

  @Test
  void aLeaseEndsOneDurationAfterItsLastRenewal() {
    lease("version: 2");
    operator.advanceSeconds(50);
    renew();

    operator.advanceSeconds(59);
    assertHolds(ConditionReason.GRANTED, 2L);
    operator.advanceSeconds(1);
    assertHolds(ConditionReason.EXPIRED);
  }

  @ParameterizedTest
  @ValueSource(ints = {-3650, 3650})
  void aReaderWhoseClockIsYearsOffKeepsItsLeaseByRenewing(int days) {
    lease("version: 2");
    List<Pin> placed = operator.pins();
    for (int i = 0; i < 10; i++) {
      Instant readersTime = operator.time.now().plus(Duration.ofDays(days));
      operator.patch(ReaderLease.class, "reader", "spec: {renewTime: '%s'}".formatted(readersTime));
      operator.advanceSeconds(59);
    }

    assertThat(operator.pins()).isEqualTo(placed);
    operator.advanceSeconds(1);
    assertHolds(ConditionReason.EXPIRED);
  }

  @Test
  void aLeaseLastsForAsLongAsTheLeaseThatItFollowsIsRenewed() {
    operator.create(Lease.class, "leader", "spec: {leaseDurationSeconds: 30}");
    operator.createOnTable(ReaderLease.class, "reader", "version: 2, leaseRef: {name: leader}");
    List<Pin> placed = operator.pins();
    for (int i = 0; i < 10; i++) {
      operator.patch(
          Lease.class, "leader", "spec: {renewTime: '2026-01-01T00:0%d:00.000000Z'}".formatted(i));
      operator.advanceSeconds(20);
    }

    assertThat(operator.pins()).hasSize(1).isEqualTo(placed);
    operator.advanceSeconds(21);
    assertHolds(ConditionReason.EXPIRED);
  }

  @Test
  void aFixedHoldNeedsNoRenewalsUntilItsTime() {
    lease("version: 2, expiresAt: '%s'".formatted(operator.time.now().plusSeconds(600)));

    operator.advanceSeconds(599);
    assertHolds(ConditionReason.GRANTED, 2L);
    operator.advanceSeconds(1);
    assertHolds(ConditionReason.EXPIRED);
  }

  @Test
  void aLeaseThatWaitsForACleanupKeepsThePinThatItPlacedFirst() {
    Table table = operator.table();
    NoticeWriter cleanup = new NoticeWriter(table, new Ledger(table).establish(), "stalled");
    cleanup.write(table.versions(VersionId.MAIN).subList(0, 1));
    operator.createOnTable(ReaderLease.class, "reader", "version: 1");
    List<Pin> placed = operator.pins();

    operator.advanceSeconds(50);
    assertHolds(ConditionReason.PENDING, 1L);
    cleanup.withdraw();
    operator.advanceSeconds(1);

    assertHolds(ConditionReason.GRANTED, 1L);
    assertThat(operator.pins()).isEqualTo(placed);
  }

  @Test
  void aRenewalTakesAnExpiredLeaseUpAgainAndARestartDoesNot() {
    lease("version: 2");
    operator.advanceSeconds(60);

    operator.restart();
    operator.advanceSeconds(1);
    assertHolds(ConditionReason.EXPIRED);
    renew();
    assertHolds(ConditionReason.GRANTED, 2L);
  }

  @Test
  void aNewLeaderGivesAFullDuration() {
    lease("version: 2");
    operator.advanceSeconds(59);

    operator.restart();
    operator.advanceSeconds(59);
    assertHolds(ConditionReason.GRANTED, 2L);
    operator.advanceSeconds(2);
    assertHolds(ConditionReason.EXPIRED);
  }

  @Test
  void noLeaseAgesWhileTheApiServerIsAway() {
    lease("version: 2");
    operator.apiServerIsDown = true;
    operator.advanceSeconds(600);
    operator.apiServerIsDown = false;

    operator.advanceSeconds(59);
    assertHolds(ConditionReason.GRANTED, 2L);
    operator.advanceSeconds(2);
    assertHolds(ConditionReason.EXPIRED);
  }

  @Test
  void aJumpOfTheWallClockEndsNoLease() {
    lease("version: 2");
    operator.time.jump(Duration.ofDays(1));
    operator
        .controller(ReaderLease.class)
        .raiseEvent(new ResourceID("reader", TestOperator.NAMESPACE));
    operator.advanceSeconds(1);

    assertHolds(ConditionReason.GRANTED, 2L);
  }

  @Test
  void aRenewalThatTheCacheHasNotSeenKeepsThePin() {
    lease("version: 2");
    operator.controller(ReaderLease.class).setLagging(true);
    renew();
    operator.advanceSeconds(300);

    assertHolds(ConditionReason.GRANTED, 2L);
  }

  @Test
  void aLeaseThatOnlyTheCacheHasLostKeepsItsPin() {
    lease("version: 2");
    operator
        .controller(ReaderLease.class)
        .dropFromCache(new ResourceID("reader", TestOperator.NAMESPACE));
    operator.advanceSeconds(300);

    assertThat(operator.pinnedVersions()).containsExactly(2L);
  }

  @Test
  void aGrantWhoseAnswerIsLostKeepsThePinThatItsStatusNames() {
    operator.api.loseNextAnswer();
    lease("version: 2");
    assertHolds(ConditionReason.GRANTED, 2L);

    operator.advanceSeconds(1);
    assertHolds(ConditionReason.GRANTED, 2L);
    assertThat(operator.get(ReaderLease.class, "reader").getStatus().pin())
        .contains(operator.pins().get(0).key());
  }

  @Test
  void aMoveReleasesTheOldVersionOnlyOnceTheNewOneIsPinned() {
    lease("version: 1");

    operator.patch(ReaderLease.class, "reader", "spec: {version: 4}");
    assertHolds(ConditionReason.VERSION_GONE, 1L);
    operator.lance.overwrite();
    operator.advance(Requeue.POLL);
    assertHolds(ConditionReason.GRANTED, 4L);
  }

  @Test
  void aPinThatSomeoneRemovesIsPlacedAgain() {
    lease("version: 2");
    operator.bucket.delete(operator.pins().get(0).key());
    operator.advance(TestOperator.OBSERVE_INTERVAL);

    assertHolds(ConditionReason.GRANTED, 2L);
  }

  @Test
  void aVersionThatSomeoneRemovesMakesTheLeaseLost() {
    lease("version: 2");
    operator.bucket.delete(operator.lance.versions().get(1).key());
    operator.advance(TestOperator.OBSERVE_INTERVAL);

    assertHolds(ConditionReason.LOST);
  }

  @Test
  void aLeaseStaysGrantedWhileItsStoreIsDown() {
    lease("version: 2");
    operator.storeIsDown = true;
    for (int i = 0; i < 10; i++) {
      operator.advanceSeconds(30);
      renew();
    }

    assertThat(operator.reason(LanceTable.class, "t")).isEqualTo(ConditionReason.STORE_UNREACHABLE);
    assertHolds(ConditionReason.GRANTED, 2L);
  }

  @Test
  void deletingALeaseReleasesItsPinAtOnce() {
    lease("version: 2");
    operator.delete(ReaderLease.class, "reader");

    assertThat(operator.pins()).isEmpty();
  }

  @Test
  void thePinOfALeaseThatWasDeletedWithoutAnOperatorGoesAsAStray() {
    lease("version: 2");
    operator.api.delete(ReaderLease.class, TestOperator.NAMESPACE, "reader");
    operator.restart();

    operator.advanceSeconds(1);
    assertThat(operator.pinnedVersions()).containsExactly(2L);
    operator.advance(TestOperator.OBSERVE_INTERVAL);
    assertThat(operator.pins()).isEmpty();
  }

  @Test
  void anExpiredLeaseIsDeletedAfterItsTimeToLive() {
    lease("ttlSecondsAfterFinished: 100");

    operator.advanceSeconds(159);
    assertThat(operator.names(ReaderLease.class)).containsExactly("reader");
    operator.advanceSeconds(2);
    assertThat(operator.names(ReaderLease.class)).isEmpty();
  }

  private void lease(String fields) {
    operator.createOnTable(ReaderLease.class, "reader", "leaseDurationSeconds: 60, " + fields);
  }

  private void renew() {
    operator.patch(
        ReaderLease.class, "reader", "spec: {renewTime: '%s'}".formatted(operator.time.now()));
  }

  private void assertHolds(ConditionReason reason, Long... versions) {
    assertThat(operator.reason(ReaderLease.class, "reader")).isEqualTo(reason);
    assertThat(operator.pinnedVersions()).containsExactly(versions);
  }
}

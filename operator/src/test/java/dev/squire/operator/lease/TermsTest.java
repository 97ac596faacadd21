package dev.squire.operator.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.operator.FakeTime;
import dev.squire.operator.lease.SignsOfLife.Pods;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TermsTest {
  private static final Duration TTL = Duration.ofSeconds(30);

  private final FakeTime time = new FakeTime();
  private final Contact contact = new Contact(time);
  private final Terms terms = new Terms(time, contact);

  @BeforeEach
  void inContact() {
    pass(100);
  }

  @Test
  void aLeaseEndsOneDurationAfterItsLastRenewalWasSeen() {
    observe(generation(1));
    pass(29);
    observe(generation(2));
    pass(29);
    assertThat(observe(generation(2)).left()).hasSeconds(1);
    pass(1);
    assertThat(observe(generation(2)).over()).isTrue();
  }

  @Test
  void aJumpOfTheWallClockEndsNothing() {
    observe(generation(1));
    time.jump(Duration.ofDays(3650));

    assertThat(observe(generation(1)).left()).isEqualTo(TTL);
  }

  @Test
  void anOutageGivesAFullDurationAgain() {
    observe(generation(1));
    pass(29);
    contact.failed();
    time.sleep(Duration.ofSeconds(2));
    assertThat(observe(generation(1)).left()).isEqualTo(TTL);

    contact.answered();
    pass(10);
    assertThat(observe(generation(1)).left()).hasSeconds(20);
  }

  @Test
  void aPauseOfTheOperatorGivesAFullDurationAgain() {
    observe(generation(1));
    time.sleep(Duration.ofHours(1));
    assertThat(observe(generation(1)).left()).isEqualTo(TTL);

    contact.answered();
    assertThat(observe(generation(1)).left()).isEqualTo(TTL);
  }

  @Test
  void deletingAFollowedLeaseIsNoRenewal() {
    observe(new SignsOfLife(1, "first", Pods.NONE, TTL, null));
    pass(20);
    observe(new SignsOfLife(1, "second", Pods.NONE, TTL, null));
    pass(20);

    assertThat(observe(new SignsOfLife(1, null, Pods.NONE, TTL, null)).left()).hasSeconds(10);
  }

  @Test
  void aLeaseOutlastsItsLastPodByADuration() {
    observe(pods(Pods.RUNNING, null));
    pass(1000);

    assertThat(observe(pods(Pods.NONE, null)).left()).isEqualTo(TTL);
  }

  @Test
  void aPodThatStaysTerminatingStopsCounting() {
    observe(pods(Pods.TERMINATING, null));
    pass(30);

    assertThat(observe(pods(Pods.TERMINATING, null)).over()).isTrue();
  }

  @Test
  void aFixedHoldEndsAtItsTimeUnlessAPodHasJoined() {
    Instant end = time.now().plusSeconds(5);
    assertThat(observe(pods(Pods.NONE, end)))
        .isEqualTo(new Terms.Remainder(Duration.ofSeconds(5), end));
    pass(5);

    assertThat(observe(pods(Pods.NONE, end)).over()).isTrue();
    assertThat(observe(pods(Pods.RUNNING, end)).over()).isFalse();
  }

  @Test
  void aPodJoinsEitherBeforeTheExpiryOrNotAtAll() {
    observe(generation(1));
    terms.setJoinable("lease", true);
    pass(30);
    assertThat(terms.join("lease")).isTrue();
    assertThat(observe(generation(1)).over()).isFalse();

    pass(30);
    assertThat(observe(generation(1)).over()).isTrue();
    assertThat(terms.join("lease")).isFalse();
  }

  private Terms.Remainder observe(SignsOfLife signs) {
    return terms.observe("lease", signs);
  }

  private void pass(int seconds) {
    for (int i = 0; i < seconds; i++) {
      time.sleep(Duration.ofSeconds(1));
      contact.answered();
    }
  }

  private static SignsOfLife generation(long generation) {
    return new SignsOfLife(generation, null, Pods.NONE, TTL, null);
  }

  private static SignsOfLife pods(Pods pods, Instant heldUntil) {
    return new SignsOfLife(1, null, pods, TTL, heldUntil);
  }
}

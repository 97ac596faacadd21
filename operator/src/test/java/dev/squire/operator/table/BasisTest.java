package dev.squire.operator.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.UsageStatus;
import dev.squire.operator.table.Basis.Need;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class BasisTest {
  private static final Duration GAP = Duration.ofMinutes(5);
  private static final Instant THEN = Instant.parse("2026-01-01T00:00:00Z");
  private static final Instant SOON = THEN.plusSeconds(10);
  private static final Instant LATE = THEN.plus(Duration.ofDays(400));

  private final Basis basis = new Basis("settings", "versions", "pins");

  @Test
  void anUnchangedTableIsMeasuredOnce() {
    assertThat(basis.need(null, null, null, GAP, THEN)).isEqualTo(Need.URGENT);
    assertThat(basis.need(usage(true, 9), THEN, null, GAP, LATE)).isEqualTo(Need.NONE);
  }

  @Test
  void anEditCannotWaitAndCommitsCan() {
    assertThat(new Basis("edited", "versions", "pins").need(usage(false, 9), null, null, GAP, SOON))
        .isEqualTo(Need.URGENT);
    Basis written = new Basis("settings", "more versions", "pins");
    assertThat(written.need(usage(false, 9), null, null, GAP, SOON)).isEqualTo(Need.NONE);
    assertThat(written.need(usage(false, 9), null, null, GAP, LATE)).isEqualTo(Need.ROUTINE);
  }

  @Test
  void whatARunOfOursHasChangedDoesNotWait() {
    Basis written = new Basis("settings", "more versions", "pins");
    assertThat(written.need(usage(false, 0), null, SOON, GAP, SOON)).isEqualTo(Need.ROUTINE);
    assertThat(basis.need(usage(false, 9), null, SOON, GAP, SOON)).isEqualTo(Need.NONE);
  }

  @Test
  void leasesCostNothingWhileThePolicyKeepsEveryVersion() {
    Basis leased = new Basis("settings", "versions", "other pins");

    assertThat(leased.need(usage(false, 9), null, null, GAP, LATE)).isEqualTo(Need.NONE);
    assertThat(leased.need(usage(true, 9), null, null, GAP, LATE)).isEqualTo(Need.ROUTINE);
  }

  @Test
  void aCleanupCallsForOneUnlessEveryByteWasLive() {
    assertThat(basis.need(usage(false, 9), SOON, null, GAP, SOON)).isEqualTo(Need.ROUTINE);
    assertThat(basis.need(usage(false, 0), SOON, null, GAP, SOON)).isEqualTo(Need.NONE);
    assertThat(basis.need(usage(false, 9), LATE, null, GAP, SOON))
        .as("by a clock that was ahead, which would else call for them without end")
        .isEqualTo(Need.NONE);
  }

  private UsageStatus usage(boolean pinsMatter, long retained) {
    return new UsageStatus(
        THEN, 1L, basis.text(pinsMatter), 100L, retained, 0L, 0L, 0L, List.of(), null);
  }
}

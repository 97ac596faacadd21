package dev.squire.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.Scene;
import dev.squire.lance.Manifest;
import dev.squire.pin.Pin;
import dev.squire.pin.PinRequest;
import dev.squire.retention.KeepPolicy;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OutlookTest {
  private static final KeepPolicy KEEP = Scene.POLICY.keep();
  private static final Duration ORPHAN_AGE = Duration.ofDays(7);

  private final Scene scene = new Scene();
  private final List<Version> old = scene.oldVersions(3);

  @Test
  void expiredVersionsAreWorkUntilTheyAreClaimedOrGone() {
    assertThat(outlook(KEEP).chores()).hasSize(2);

    scene.lance.tag("keep", old.get(0).id());
    assertThat(outlook(KEEP).chores()).singleElement().asString().startsWith(old.get(1).key());

    scene.cleanup();
    assertThat(outlook(KEEP).chores()).isEmpty();
  }

  @Test
  void tellsWhenTheNextVersionExpires() {
    KeepPolicy week = KeepPolicy.of(Duration.ofDays(7), 1);
    Outlook early = outlook(week);
    assertThat(early.chores()).isEmpty();

    scene.bucket.advance(Duration.between(scene.bucket.now(), early.nextExpiry().orElseThrow()));

    assertThat(outlook(week).chores()).isNotEmpty();
  }

  @Test
  void whatOnlyACalendarRuleKeepsIsInDoubt() {
    assertThat(outlook(new KeepPolicy(KEEP.within(), 1, 0, 30, 0, 0, ZoneOffset.UTC)).chores())
        .isNotEmpty();
  }

  @Test
  void anUnfinishedSweepIsWork() {
    scene.cleanup(new CleanupPolicy(KEEP, ORPHAN_AGE, Duration.ofHours(5), false, Set.of()));

    assertThat(outlook(KEEP).chores()).singleElement().asString().startsWith("_squire/sweeps/");
  }

  @Test
  void aPinIsWorkOnceItHasLapsed() {
    scene.cleanup();
    Pin pin =
        scene
            .pins()
            .place(
                head().file(), new PinRequest("hold", "me", false, Duration.ofMinutes(5), false));
    assertThat(outlook(KEEP).chores()).isEmpty();

    scene.bucket.advance(
        Duration.between(scene.bucket.now(), outlook(KEEP).nextExpiry().orElseThrow()));

    assertThat(outlook(KEEP).chores()).containsExactly(pin.key());
  }

  @Test
  void anOrphanIsRuledOutOnlyWhileItIsYoung() {
    scene.cleanup();
    scene.bucket.advance(ORPHAN_AGE);
    scene.lance.write(Part.Kind.DATA, "main");
    assertThat(rulesOutOrphans()).isTrue();

    scene.bucket.advance(ORPHAN_AGE);

    assertThat(rulesOutOrphans()).isFalse();
  }

  @Test
  void aHeadThatHasLostAFileIsLeftToARun() {
    scene.cleanup();
    scene.bucket.keys("data/").forEach(scene.bucket::delete);

    assertThat(rulesOutOrphans()).isFalse();
  }

  private Outlook outlook(KeepPolicy keep) {
    return Outlook.of(scene.table, keep, List.of(), scene.bucket.now());
  }

  private boolean rulesOutOrphans() {
    return Outlook.rulesOutOrphans(scene.table, 1, head(), ORPHAN_AGE, scene.bucket.now());
  }

  private Manifest head() {
    return scene.table.read(scene.table.find(old.get(2).id()).orElseThrow());
  }
}

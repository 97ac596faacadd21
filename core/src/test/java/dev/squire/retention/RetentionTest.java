package dev.squire.retention;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.lance.ManifestFile;
import dev.squire.lance.VersionId;
import dev.squire.store.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetentionTest {
  private static final Instant NOW = Instant.parse("2026-11-02T12:00:00Z");

  @Test
  void ageCountsFromWhenAVersionWasSuperseded() {
    assertThat(
            judge(
                KeepPolicy.of(Duration.ofHours(1), 1),
                "2026-01-01T00:00Z",
                "2026-02-01T00:00Z",
                "2026-11-02T11:30Z"))
        .containsExactly("[]", "[within]", "[head, within]");
  }

  @Test
  void oddTimesMakeNoHoleAboveARecentVersion() {
    assertThat(
            judge(
                KeepPolicy.of(Duration.ofHours(1), 1),
                "2026-01-01T00:00Z",
                "2026-11-02T11:30Z",
                "2026-01-01T00:00Z",
                "2026-01-01T00:00Z"))
        .allMatch(reasons -> reasons.contains("within"));
  }

  @Test
  void aManifestWithoutATimeStaysAndHoldsUpOnlyWhatItMust() {
    String none = "1970-01-01T00:00Z";
    String old = "2026-01-01T00:00Z";

    assertThat(judge(KeepPolicy.of(Duration.ofHours(1), 1), old, none, old, old, none))
        .containsExactly("[]", "[unknown-age]", "[]", "[unknown-age]", "[head, unknown-age]");
  }

  @Test
  void theHeadStaysWhateverThePolicy() {
    assertThat(judge(KeepPolicy.of(Duration.ZERO, 0), "2026-01-01T00:00Z", "2026-11-02T12:00:01Z"))
        .containsExactly("[]", "[head]");
  }

  @Test
  void rulesAddUpAndEachGivesItsReason() {
    KeepPolicy policy = new KeepPolicy(Duration.ZERO, 2, 0, 2, 2, 3, ZoneOffset.UTC);

    assertThat(
            judge(
                policy,
                "2026-07-01T00:00Z",
                "2026-08-05T00:00Z",
                "2026-08-31T00:00Z",
                "2026-10-31T10:00Z",
                "2026-11-01T10:00Z",
                "2026-11-02T08:00Z",
                "2026-11-02T09:00Z"))
        .containsExactly(
            "[]",
            "[]",
            "[monthly:2026-08]",
            "[monthly:2026-10]",
            "[daily:2026-11-01, weekly:2026-10-26]",
            "[last]",
            "[head, last, daily:2026-11-02, weekly:2026-11-02, monthly:2026-11]");
  }

  @Test
  void daysBeginInThePolicysZoneAndARepeatedHourCountsTwice() {
    ZoneId berlin = ZoneId.of("Europe/Berlin");
    String[] times = {
      "2026-10-24T21:30Z", "2026-10-24T22:30Z", "2026-10-25T00:30Z", "2026-10-25T01:30Z"
    };

    assertThat(judge(new KeepPolicy(Duration.ZERO, 1, 2, 2, 0, 0, berlin), times))
        .containsExactly(
            "[daily:2026-10-24]",
            "[]",
            "[hourly:2026-10-25T02:00]",
            "[head, hourly:2026-10-25T02:00, daily:2026-10-25]");
  }

  @Test
  void aCalendarRuleKeepsAVersionWithoutACommitTime() {
    List<ManifestFile> chain = chain("2026-01-01T00:00Z", "2026-01-01T00:01Z");
    KeepPolicy daily = new KeepPolicy(Duration.ZERO, 1, 0, 1, 0, 0, ZoneOffset.UTC);

    assertThat(Retention.judge(chain, daily, List.of(), Map.of(), NOW)).allMatch(Verdict::kept);
  }

  @Test
  void aClaimCoversItsOwnBranchOnly() {
    Reason pin = Reason.of(Reason.Rule.PIN);
    List<Claim> claims =
        List.of(
            new Claim(new VersionId("dev", 1), true, pin),
            new Claim(VersionId.onMain(2), false, pin),
            new Claim(VersionId.onMain(4), true, pin));
    List<ManifestFile> chain =
        chain(Collections.nCopies(6, "2026-01-01T00:00Z").toArray(String[]::new));

    assertThat(Retention.judge(chain, KeepPolicy.of(Duration.ZERO, 1), claims, Map.of(), NOW))
        .extracting(Verdict::kept)
        .containsExactly(false, true, false, true, true, true);
  }

  private static List<String> judge(KeepPolicy policy, String... times) {
    List<ManifestFile> chain = chain(times);
    Map<VersionId, Instant> committed =
        chain.stream()
            .filter(file -> file.object().modified() != null)
            .collect(toMap(ManifestFile::id, file -> file.object().modified()));
    return Retention.judge(chain, policy, List.of(), committed, NOW).stream()
        .map(verdict -> verdict.reasons().toString())
        .toList();
  }

  private static List<ManifestFile> chain(String... times) {
    return IntStream.range(0, times.length)
        .mapToObj(
            i ->
                new ManifestFile(
                    new StoredObject("m" + i, 1, OffsetDateTime.parse(times[i]).toInstant(), "e"),
                    "",
                    VersionId.onMain(i + 1),
                    ManifestFile.Kind.ATTACHED))
        .toList();
  }
}

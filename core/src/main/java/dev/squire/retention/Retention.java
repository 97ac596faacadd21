package dev.squire.retention;

import dev.squire.lance.ManifestFile;
import dev.squire.lance.VersionId;
import dev.squire.retention.Reason.Rule;
import dev.squire.store.StoredObject;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Applies a policy to the versions of one branch. */
public final class Retention {
  private final List<ManifestFile> chain;
  private final List<List<Reason>> reasons = new ArrayList<>();

  private Retention(List<ManifestFile> chain) {
    this.chain = chain;
    chain.forEach(file -> reasons.add(new ArrayList<>(0)));
  }

  /**
   * @param chain oldest first, and not empty
   * @param commitTimes needed only if the policy {@linkplain KeepPolicy#usesCalendar uses them}
   * @param now on the store's clock
   */
  public static List<Verdict> judge(
      List<ManifestFile> chain,
      KeepPolicy policy,
      List<Claim> claims,
      Map<VersionId, Instant> commitTimes,
      Instant now) {
    Retention retention = new Retention(chain);
    retention.keepFrom(chain.size() - 1, Reason.of(Rule.HEAD));
    retention.keepRecentHeads(policy.within(), now);
    if (policy.last() > 1) {
      retention.keepFrom(Math.max(0, chain.size() - policy.last()), Reason.of(Rule.LAST));
    }
    if (policy.usesCalendar()) {
      retention.keepCalendar(policy, commitTimes);
    }
    for (int i = 0; i < chain.size(); i++) {
      retention.keepClaimed(i, claims);
    }
    return IntStream.range(0, chain.size())
        .mapToObj(i -> new Verdict(chain.get(i), List.copyOf(retention.reasons.get(i))))
        .toList();
  }

  /**
   * A version stopped being the head when the next was written. Once one stays, so does everything
   * after it, whatever its times say: a hole above a live writer's version hides its conflicts.
   */
  private void keepRecentHeads(Duration within, Instant now) {
    // A manifest without a time was written before the next one that has a time.
    int unjudged = 0;
    for (int i = 1; i < chain.size(); i++) {
      StoredObject successor = chain.get(i).object();
      if (successor.modified() != null) {
        if (!successor.hasAged(within, now)) {
          keepFrom(unjudged, Reason.of(Rule.WITHIN));
          return;
        }
        for (; unjudged < i; unjudged++) {
          if (chain.get(unjudged).object().modified() == null) {
            reasons.get(unjudged).add(Reason.of(Rule.UNKNOWN_AGE));
          }
        }
      }
    }
    if (unjudged < chain.size() - 1) {
      keepFrom(unjudged, Reason.of(Rule.UNKNOWN_AGE));
    }
  }

  private void keepCalendar(KeepPolicy policy, Map<VersionId, Instant> commitTimes) {
    Map<Integer, ZonedDateTime> times = new HashMap<>();
    for (int i = 0; i < chain.size(); i++) {
      Instant committed = commitTimes.get(chain.get(i).id());
      if (committed == null) {
        reasons.get(i).add(new Reason(Rule.UNKNOWN_AGE, "no commit time"));
      } else {
        times.put(i, committed.atZone(policy.zone()));
      }
    }
    keepPeriods(Rule.HOURLY, policy.hourly(), times, time -> time.truncatedTo(ChronoUnit.HOURS));
    keepPeriods(Rule.DAILY, policy.daily(), times, Retention::startOfDay);
    keepPeriods(
        Rule.WEEKLY, policy.weekly(), times, time -> startOfDay(time.with(DayOfWeek.MONDAY)));
    keepPeriods(Rule.MONTHLY, policy.monthly(), times, time -> startOfDay(time.withDayOfMonth(1)));
  }

  private void keepPeriods(
      Rule rule, int count, Map<Integer, ZonedDateTime> times, UnaryOperator<ZonedDateTime> start) {
    NavigableMap<ZonedDateTime, Integer> newest = new TreeMap<>();
    times.forEach((index, time) -> newest.merge(start.apply(time), index, Math::max));
    newest.descendingMap().entrySet().stream()
        .limit(count)
        .forEach(
            period ->
                reasons.get(period.getValue()).add(new Reason(rule, label(rule, period.getKey()))));
  }

  private static ZonedDateTime startOfDay(ZonedDateTime time) {
    return time.toLocalDate().atStartOfDay(time.getZone());
  }

  private static String label(Rule rule, ZonedDateTime start) {
    return switch (rule) {
      case HOURLY -> start.toLocalDateTime().toString();
      case MONTHLY -> YearMonth.from(start).toString();
      default -> start.toLocalDate().toString();
    };
  }

  private void keepClaimed(int index, List<Claim> claims) {
    for (Claim claim : claims) {
      if (claim.covers(chain.get(index).id())) {
        reasons.get(index).add(claim.reason());
      }
    }
  }

  private void keepFrom(int first, Reason reason) {
    reasons.subList(first, chain.size()).forEach(list -> list.add(reason));
  }
}

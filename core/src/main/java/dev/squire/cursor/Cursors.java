package dev.squire.cursor;

import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.metadata.Backlog;
import dev.squire.metadata.Backlogs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the cursors of one branch, and judges them. */
public final class Cursors {
  private static final Pattern VERSION = Pattern.compile("\\d{1,18}");

  /** How many commits after a cursor's version are looked at for one that changed the rows. */
  private static final int LOOKAHEAD = 32;

  private final List<ManifestFile> chain;
  private final CursorPolicy policy;
  private final Predicate<ManifestFile> onlyMetadata;
  private final Instant now;

  /**
   * @param onlyMetadata whether a version changed nothing but config or metadata
   */
  Cursors(
      List<ManifestFile> chain,
      CursorPolicy policy,
      Predicate<ManifestFile> onlyMetadata,
      Instant now) {
    this.chain = chain;
    this.policy = policy;
    this.onlyMetadata = onlyMetadata;
    this.now = now;
  }

  /**
   * The cursors in order of their keys. It reads the few transactions that follow each one's
   * version and, where promotion is on, those that are not promoted yet.
   *
   * @param chain the versions of the head's branch, oldest first and ending with the head
   * @param promoting whether promotion is on even if the table has no mark
   * @param now on the store's clock
   */
  public static List<Cursor> read(
      Table table,
      List<ManifestFile> chain,
      Manifest head,
      CursorPolicy policy,
      boolean promoting,
      Instant now) {
    Map<String, String> unpromoted =
        Backlog.isKept(head, promoting) ? new Backlogs(table, chain).at(head).changes() : Map.of();
    Map<ManifestFile, Boolean> known = new HashMap<>();
    Predicate<ManifestFile> onlyMetadata =
        file -> known.computeIfAbsent(file, key -> changedOnlyMetadata(table, key));
    return new Cursors(chain, policy, onlyMetadata, now).judge(head.tableMetadata(), unpromoted);
  }

  private static boolean changedOnlyMetadata(Table table, ManifestFile file) {
    return table
        .readIfPresent(file)
        .flatMap(version -> Backlogs.transactionIfReadable(table, version))
        .filter(transaction -> transaction.operation().equals("UpdateConfig"))
        .isPresent();
  }

  List<Cursor> judge(Map<String, String> metadata, Map<String, String> unpromoted) {
    Map<String, String> effective = new TreeMap<>(metadata);
    effective.putAll(unpromoted);
    List<Cursor> cursors = new ArrayList<>();
    effective.forEach(
        (key, value) -> {
          if (key.startsWith(policy.prefix()) && !key.equals(Backlog.MARK)) {
            cursors.add(furthestBack(judge(key, value), metadata.get(key)));
          }
        });
    return cursors;
  }

  /** Until a promotion, a consumer that reads only the table's map would resume from its value. */
  private Cursor furthestBack(Cursor effective, @Nullable String inMap) {
    if (inMap == null || inMap.equals(effective.value())) {
      return effective;
    }
    Cursor promoted = judge(effective.key(), inMap);
    boolean usable =
        promoted.state() == Cursor.State.ACTIVE || promoted.state() == Cursor.State.LAGGING;
    return usable && promoted.version().number() < effective.version().number()
        ? promoted
        : effective;
  }

  private Cursor judge(String key, String value) {
    VersionId head = chain.get(chain.size() - 1).id();
    if (!VERSION.matcher(value).matches() || Long.parseLong(value) > head.number()) {
      VersionId start = new VersionId(head.branch(), 0);
      return new Cursor(key, value, start, 0, Duration.ZERO, Cursor.State.INVALID, false);
    }
    long number = Long.parseLong(value);
    // Zero stands before the first version.
    long first = Math.max(number, 1);
    boolean gone =
        chain.stream().filter(file -> file.number() >= first).count() <= head.number() - first;
    Duration lag = lag(number);
    return new Cursor(
        key,
        value,
        new VersionId(head.branch(), number),
        head.number() - number,
        lag,
        stateAt(lag),
        gone);
  }

  /**
   * Writing a cursor supersedes the version that it names. If such commits counted, a consumer that
   * has read everything would be let go merely because the table is idle.
   */
  private Duration lag(long version) {
    List<ManifestFile> later = chain.stream().filter(file -> file.number() > version).toList();
    for (int i = 0; i < later.size(); i++) {
      ManifestFile file = later.get(i);
      if (i == LOOKAHEAD || file.number() != version + 1 + i || !onlyMetadata.test(file)) {
        return Optional.ofNullable(file.object().modified())
            .filter(now::isAfter)
            .map(since -> Duration.between(since, now))
            .orElse(Duration.ZERO);
      }
    }
    return Duration.ZERO;
  }

  private Cursor.State stateAt(Duration lag) {
    Duration limit = policy.maxLag();
    if (limit == null || lag.compareTo(limit.dividedBy(2)) < 0) {
      return Cursor.State.ACTIVE;
    }
    return lag.compareTo(limit) <= 0 ? Cursor.State.LAGGING : Cursor.State.ABANDONED;
  }
}

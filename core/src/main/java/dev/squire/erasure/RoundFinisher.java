package dev.squire.erasure;

import static java.util.stream.Collectors.toSet;

import dev.squire.Progress;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupReport;
import dev.squire.cleanup.FloorPolicy;
import dev.squire.cleanup.plan.ClaimCollector;
import dev.squire.cleanup.plan.MetadataClaims;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.pin.Pins;
import dev.squire.report.ErasureResult.Obstacle;
import dev.squire.report.RunReports;
import dev.squire.retention.Claim;
import dev.squire.retention.Reason;
import dev.squire.store.BulkDeleter;
import dev.squire.store.NoncurrentObject;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import dev.squire.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Removes what still holds the values of some rounds, and then looks at the store again. Only what
 * that look shows counts as proof.
 */
final class RoundFinisher {
  /**
   * @param left in their order
   */
  record Outcome(List<Round> ended, List<Round> left) {}

  /**
   * @param noncurrentUnknown why the noncurrent objects could not be listed
   */
  private record Look(
      Holders holders, Leftovers leftovers, Optional<String> noncurrentUnknown, Uploads uploads) {}

  /** For a longer {@code keep}, a later run removes the versions. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(15);

  /** A store may tell its time in whole seconds. */
  private static final Duration CLOCK_STEP = Duration.ofSeconds(2);

  private static final String BRANCHES = "tree/";

  private final Table table;
  private final ErasurePolicy policy;
  private final UnaryOperator<String> holderNames;
  private final Progress progress;
  private final Tally tally;

  RoundFinisher(
      Table table,
      ErasurePolicy policy,
      UnaryOperator<String> holderNames,
      Progress progress,
      Tally tally) {
    this.table = table;
    this.policy = policy;
    this.holderNames = holderNames;
    this.progress = progress;
    this.tally = tally;
  }

  /** Puts into the tally what {@link #finish} would remove and meet now. It only reads. */
  void preview(List<Round> rounds, boolean headWillChange) {
    Holders holders = Holders.read(table, rounds, progress);
    CleanupReport plan =
        cleanup(holders.of(rounds.size()), holders.anyWaits(rounds.size())).preview();
    tally.add(plan);
    List<ManifestFile> staying = new ArrayList<>(holders.of(rounds.size()));
    staying.removeAll(new HashSet<>(plan.removedVersions()));
    keepers(staying, plan).stream()
        .filter(obstacle -> !obstacle.kind().equals(Obstacles.KEEP))
        .filter(obstacle -> !(headWillChange && obstacle.equals(Obstacles.writer())))
        .forEach(tally.obstacles::add);
  }

  /**
   * What a branch or a MemWAL may have left of deleted values, even one that no run has seen.
   * Empty, with an obstacle in the tally, if the store does not tell. It only reads.
   */
  Optional<List<StoredObject>> leftBesideMain(Instant now) {
    List<StoredObject> current = table.store().list(BRANCHES);
    List<NoncurrentObject> noncurrent;
    try {
      noncurrent =
          table.store().listNoncurrent().stream()
              .filter(copy -> isBesideMain(copy.object()))
              .toList();
    } catch (StoreException e) {
      tally.obstacles.add(Obstacles.noncurrent(e.getMessage()));
      return Optional.empty();
    }
    if (current.isEmpty() && noncurrent.isEmpty()) {
      return Optional.of(List.of());
    }
    Holders holders = Holders.read(table, List.of(), progress);
    return Optional.of(
        Leftovers.of(current, noncurrent, holders, claims(holders.history(), now))
            .suspectedBy(Round.withoutVersions(now, now))
            .objects()
            .toList());
  }

  private static boolean isBesideMain(StoredObject object) {
    return object.key().startsWith(BRANCHES) || object.key().contains("_mem_wal/");
  }

  Outcome finish(List<Round> rounds, Supplier<Instant> clock) {
    Instant start = clock.get();
    int ready = (int) rounds.stream().takeWhile(round -> round.isReady(policy, start)).count();
    if (ready == 0) {
      List<ManifestFile> versions = Holders.read(table, rounds, progress).of(rounds.size());
      report(keepers(versions, cleanup(List.of(), false).preview()));
      return new Outcome(List.of(), rounds);
    }
    Holders holders = Holders.read(table, rounds, progress);
    if (policy.within() == null
        && awaitReadersAndWriters(holders.of(ready), rounds.get(ready - 1), start)) {
      holders = Holders.read(table, rounds, progress);
    }
    BulkDeleter deleter = new BulkDeleter(table.store());
    CleanupReport cleanup = cleanup(holders.of(ready), holders.anyWaits(ready)).run(deleter);
    // Afterwards, since a writer can copy the values for as long as their files are there.
    Instant removal = clock.get();
    tally.add(cleanup);
    if (holders.anyWaits(ready)) {
      tally.warnings.add("The undo window held deleted values, and was ended.");
    }
    removeQuotingReports(rounds.get(ready - 1).withVersionsGone(removal));
    Look look = look(rounds, removal);

    List<Round> updated = new ArrayList<>(rounds);
    for (int i = 0;
        i < ready && look.holders().of(i + 1).isEmpty() && !look.holders().anyWaits(i + 1);
        i++) {
      updated.set(i, rounds.get(i).withVersionsGone(removal));
    }
    Optional<String> refusal = removeNoncurrent(look, updated.subList(0, ready));
    if (tally.noncurrentRemoved > 0 || refusal.isPresent()) {
      look = look(updated, removal);
    }

    int ended = 0;
    for (int i = 0; i < rounds.size(); i++) {
      List<ManifestFile> staying = look.holders().of(i + 1);
      report(keepers(staying, cleanup));
      boolean clear = i < ready && reportLeftovers(look, updated.get(i), refusal);
      boolean waits = look.holders().anyWaits(i + 1);
      if (waits && i < ready) {
        tally.obstacles.add(Obstacles.undoWindow());
      }
      ended += ended == i && clear && staying.isEmpty() && !waits ? 1 : 0;
    }
    // The look takes what is locked for work in flight, for which a deadline waits in silence.
    if (ended < ready && !deleter.lockedKeys().isEmpty()) {
      tally.obstacles.add(Obstacles.locked(deleter.lockedKeys()));
    }
    return new Outcome(updated.subList(0, ended), updated.subList(ended, updated.size()));
  }

  private Cleanup cleanup(List<ManifestFile> versions, boolean endsUndoWindow) {
    Set<String> identities = versions.stream().map(ManifestFile::identity).collect(toSet());
    return new Cleanup(
        table,
        endsUndoWindow ? policy.cleanup().endingUndoWindow() : policy.cleanup(),
        file -> identities.contains(file.identity()),
        progress);
  }

  /**
   * Only where that is all that stands in the way, since another run must follow otherwise. Returns
   * whether it waited.
   */
  private boolean awaitReadersAndWriters(List<ManifestFile> versions, Round newest, Instant now) {
    Duration wait = Duration.between(now, newest.cleanSince().plus(policy.keep()));
    if (policy.keep().isZero()
        || wait.plus(CLOCK_STEP).isNegative()
        || wait.compareTo(LONGEST_WAIT) > 0) {
      return false;
    }
    CleanupReport plan = cleanup(versions, false).preview();
    List<ManifestFile> staying = new ArrayList<>(versions);
    staying.removeAll(new HashSet<>(plan.removedVersions()));
    if (!staying.isEmpty()
        && keepers(staying, plan).stream().allMatch(each -> each.kind().equals(Obstacles.KEEP))) {
      Duration whole = Duration.ofSeconds(wait.toSeconds() + 1).plus(CLOCK_STEP);
      progress.waiting(
          "waiting %s for readers and writers that hold no lease"
              .formatted(Durations.format(whole)));
      table.environment().time().sleep(whole);
      return true;
    }
    return false;
  }

  /** What keeps each of these versions, by the verdicts of a cleanup. */
  private List<Obstacle> keepers(List<ManifestFile> versions, CleanupReport cleanup) {
    Map<String, List<Reason>> verdicts = new HashMap<>();
    cleanup
        .verdicts()
        .forEach(verdict -> verdicts.put(verdict.manifest().key(), verdict.reasons()));
    Reason recent = Reason.of(Reason.Rule.WITHIN);
    List<Obstacle> found = new ArrayList<>();
    for (ManifestFile version : versions) {
      List<Reason> reasons =
          version.kind() == ManifestFile.Kind.ATTACHED
              ? verdicts.getOrDefault(version.key(), List.of())
              : List.of(Reason.of(Reason.Rule.OUTSIDE_HISTORY));
      // Under a deadline, leases and cursors have until the version is due to move on.
      boolean early = policy.within() != null && reasons.contains(recent);
      (reasons.isEmpty() ? List.of(recent) : reasons)
          .stream()
              .filter(reason -> !(early && movesOn(reason)))
              .forEach(reason -> found.add(Obstacles.ofVersion(version, reason, holderNames)));
    }
    return Obstacles.distinct(found);
  }

  private static boolean movesOn(Reason reason) {
    return List.of(Reason.Rule.PIN, Reason.Rule.CURSOR, Reason.Rule.UNPROMOTED)
        .contains(reason.rule());
  }

  /** Under a deadline, the time for which versions are kept is part of the plan. */
  private void report(List<Obstacle> keepers) {
    List<Obstacle> others =
        keepers.stream().filter(each -> !each.kind().equals(Obstacles.KEEP)).toList();
    tally.obstacles.addAll(policy.within() != null || !others.isEmpty() ? others : keepers);
  }

  /**
   * The check of an index names the query that it got wrong, and Lance's errors may name anything.
   */
  private void removeQuotingReports(Round round) {
    RunReports reports = new RunReports(table);
    List<String> runs =
        table.store().list(RunReports.DIRECTORY).stream()
            .filter(round::suspects)
            .flatMap(object -> RunReports.idOf(object.key()).stream())
            .toList();
    table
        .environment()
        .fetchEach(
            runs,
            reports::read,
            (run, report) -> {
              if (report.filter(found -> EngineFailures.mayQuoteRows(found.reason())).isPresent()) {
                reports.remove(run);
              }
            });
  }

  private Look look(List<Round> rounds, Instant now) {
    progress.report("listing", 0, 0);
    // Before the objects, so that an upload that is completed meanwhile is in either.
    Uploads uploads = Uploads.list(table.store(), now);
    List<StoredObject> current = table.list("");
    List<NoncurrentObject> noncurrent = List.of();
    Optional<String> unknown = Optional.empty();
    try {
      noncurrent = table.store().listNoncurrent();
    } catch (StoreException e) {
      unknown = Optional.of(String.valueOf(e.getMessage()));
    }
    Holders holders = Holders.read(table, rounds, progress);
    List<Claim> claims = claims(holders.history(), now);
    return new Look(holders, Leftovers.of(current, noncurrent, holders, claims), unknown, uploads);
  }

  /** All that a cleanup honours: tags, forks and pins, and also cursors and promotion. */
  private List<Claim> claims(History history, Instant now) {
    List<Claim> claims =
        new ArrayList<>(ClaimCollector.read(table, history, new Pins(table).list(), now));
    FloorPolicy floors = policy.cleanup().floors();
    MetadataClaims.Settings settings =
        new MetadataClaims.Settings(floors.cursors(), floors.keepUnpromoted());
    List<Manifest> heads = history.recordedHeads().stream().map(table::read).toList();
    claims.addAll(MetadataClaims.read(table, history, heads, settings, now).claims());
    return claims;
  }

  /** Returns why the store turned any down. */
  private Optional<String> removeNoncurrent(Look look, List<Round> rounds) {
    List<NoncurrentObject> suspects =
        rounds.stream()
            .flatMap(round -> look.leftovers().suspectedBy(round).removable().stream())
            .distinct()
            .toList();
    Optional<String> refusal = Optional.empty();
    for (List<NoncurrentObject> batch : BulkDeleter.batches(suspects)) {
      progress.report("deleting noncurrent objects", tally.noncurrentRemoved, suspects.size());
      try {
        table.store().deleteNoncurrent(batch);
        tally.noncurrentRemoved += batch.size();
      } catch (StoreException e) {
        refusal = Optional.of(String.valueOf(e.getMessage()));
      }
    }
    return refusal;
  }

  /** Returns whether there are none. */
  private boolean reportLeftovers(Look look, Round round, Optional<String> refusal) {
    Leftovers left = look.leftovers().suspectedBy(round);
    List<Obstacle> found = new ArrayList<>();
    look.noncurrentUnknown().map(Obstacles::noncurrent).ifPresent(found::add);
    if (!left.removable().isEmpty()) {
      found.add(
          Obstacles.noncurrent(refusal.orElse("%d are left.".formatted(left.removable().size()))));
    }
    if (!left.onlyCopies().isEmpty()) {
      found.add(Obstacles.onlyCopies(left.onlyCopies().stream().map(StoredObject::key).toList()));
    }
    // Lance writes rows only into directories.
    Map<Boolean, List<String>> unknown =
        left.unknown().stream()
            .map(StoredObject::key)
            .distinct()
            .collect(Collectors.partitioningBy(key -> key.contains("/")));
    Optional.ofNullable(unknown.get(true))
        .filter(keys -> !keys.isEmpty())
        .ifPresent(keys -> found.add(Obstacles.unknownFiles(keys)));
    Optional.ofNullable(unknown.get(false))
        .filter(keys -> !keys.isEmpty())
        .ifPresent(
            keys ->
                tally.warnings.add(
                    Obstacles.some(keys) + " is no part of the table, and was left alone."));
    if (!left.orphans().stream().allMatch(file -> goesInTime(file, round))) {
      found.add(Obstacles.orphans(left.orphans(), policy.cleanup().orphanAge()));
    }
    Uploads uploads = look.uploads().suspectedBy(round);
    uploads.obstacle(policy.within() != null).ifPresent(found::add);
    tally.obstacles.addAll(found);
    return found.isEmpty() && left.orphans().isEmpty() && uploads.areRuledOut();
  }

  /** A cleanup that finds an old orphan waits up to a day more. */
  private boolean goesInTime(TableFile orphan, Round round) {
    Duration age = policy.cleanup().orphanAge();
    Duration wait = age.plus(Collections.min(List.of(age, Duration.ofDays(1))));
    return policy.within() != null
        && orphan.object().hasAged(wait, round.through().plus(policy.roundLimit()));
  }
}

package dev.squire.simulation;

import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.cleanup.CleanupReport;
import dev.squire.cleanup.plan.RoutineLimits;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.fake.FakeShard;
import dev.squire.fake.MemoryStore;
import dev.squire.lance.Refs;
import dev.squire.lance.VersionId;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pins;
import dev.squire.retention.KeepPolicy;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** One table, everyone who works on it, and the seed that decides all that happens to them. */
final class Simulation {
  static final Duration WITHIN = Duration.ofMinutes(10);
  static final Duration SHORT_SETTLE = Duration.ofSeconds(30);

  private static final Duration ORPHAN_AGE = Duration.ofDays(7);
  private static final Duration SHORT_ROUND = Duration.ofMinutes(15);
  private static final int ROUNDS = 3;

  /** One table in so many has a MemWAL. */
  private static final int MEM_WAL_SEEDS = 7;

  /** One table in so many has large manifests, and a writer that appends in bursts. */
  private static final int APPEND_SEEDS = 11;

  final RandomGenerator random;
  final InjectedBug bug;
  final FakeBucket bucket = new FakeBucket();
  final DeterministicScheduler scheduler = new DeterministicScheduler(bucket);
  final FakeLance lance;
  final InvariantChecker checker;
  final Set<SimulatedProcess> readers = new HashSet<>();
  final List<String> branches = new ArrayList<>(List.of("main"));
  final Optional<MemWalActors> memWal;
  final Duration round;
  boolean faulty = true;
  boolean ledgerHarmed;
  int filesOfRoutineRuns;

  private final Duration settle;
  private final int cleaners;
  private final Duration undoWindow;
  private final boolean appends;
  private final RoutineLimits limits;
  private long fingerprint;

  Simulation(long seed, InjectedBug bug) {
    this.random = new SplittableRandom(seed);
    this.bug = bug;
    this.lance = new FakeLance(bucket, random.nextBoolean());
    this.checker = new InvariantChecker(bucket, lance);
    this.settle = oneOf(SHORT_SETTLE, SHORT_SETTLE, Duration.ofMinutes(20));
    this.cleaners = oneOf(1, 2, 2, 2);
    this.undoWindow =
        oneOf(
            Duration.ZERO,
            Duration.ZERO,
            Duration.ofMinutes(5),
            Duration.ofMinutes(25),
            Duration.ofHours(2));
    if (random.nextBoolean()) {
      bucket.stampWith(time -> time.truncatedTo(ChronoUnit.SECONDS));
    }
    if (bug == InjectedBug.FORGET_OVERLAYS) {
      lance.hideOverlays();
    }
    this.appends = bug == InjectedBug.NONE && seed % APPEND_SEEDS == 0;
    if (appends) {
      lance.widen();
    }
    boolean streams = bug == InjectedBug.NONE ? seed % MEM_WAL_SEEDS == 0 : bug.needsMemWal();
    this.memWal = streams ? Optional.of(new MemWalActors(this)) : Optional.empty();
    // A MemWAL's files go only when they have been unlisted for the age of an orphan.
    this.round = streams ? oneOf(SHORT_ROUND, ORPHAN_AGE.plusHours(4)) : SHORT_ROUND;
    // A routine run goes by the schema for sidecars, and a MemWAL with blobs is not collected.
    if (!streams) {
      lance.declareBlobColumn();
    }
    this.limits = streams ? RoutineLimits.DEFAULT : someLimits();
  }

  /** These tables are tiny. By the usual limits, every cleanup of one is a full sweep. */
  private RoutineLimits someLimits() {
    return oneOf(
        RoutineLimits.DEFAULT,
        new RoutineLimits(0, 1000, 1000),
        new RoutineLimits(0, 1000, 3),
        new RoutineLimits(8, 12, 1000));
  }

  /** Returns a hash of every request and its time. */
  long run() {
    Actors actors = new Actors(this);
    memWal.ifPresentOrElse(this::startMemWal, lance::overwrite);
    for (int i = 0; i < 3; i++) {
      lance.commitNext("main", changed(lance.head("main"), newPart("main")));
    }
    for (int i = 0; i < cleaners; i++) {
      eachRound(() -> cleanup(1 + random.nextInt(2)));
    }
    eachRound(actors::lease);
    eachRound(actors::lease);
    eachRound(actors::hold);
    eachRound(actors::write);
    if (appends) {
      eachRound(actors::append);
    }
    eachRound(actors::restoreOrFork);
    eachRound(actors::tag);
    eachRound(actors::harmCache);
    if (!undoWindow.isZero()) {
      // Most attempts find nothing, or meet a fault.
      for (int i = 0; i < 3; i++) {
        eachRound(actors::undo);
      }
    }
    if (random.nextInt(3) == 0) {
      eachRound(actors::harmLedger);
    }
    if (random.nextInt(3) == 0) {
      eachRound(actors::leaseInALostCluster);
    }
    scheduler.run();

    faulty = false;
    scheduler.spawn(Duration.ZERO, this::checkNoGarbageIsLeft);
    scheduler.run();
    return fingerprint;
  }

  private void startMemWal(MemWalActors actors) {
    actors.begin();
    eachRound(actors::stream);
    eachRound(actors::wakeOldWriters);
    eachRound(actors::merge);
    eachRound(actors::scan);
  }

  /** Everyone starts at nearly the same moment, or they would seldom meet. */
  private void eachRound(Runnable work) {
    scheduler.spawn(
        Duration.ZERO,
        () -> {
          for (int i = 0; i < ROUNDS; i++) {
            Duration intoRound =
                Duration.ofMillis(
                    Duration.between(FakeBucket.START, bucket.now()).toMillis() % round.toMillis());
            scheduler.sleep(
                round
                    .minus(intoRound)
                    .plus(upTo(oneOf(Duration.ofMillis(400), Duration.ofSeconds(3)))));
            try {
              work.run();
            } catch (SquireException | DeterministicScheduler.Killed e) {
              trace(
                  MemoryStore.Verb.STAT,
                  e.getClass().getName()); // Failing is allowed; harm is not.
            }
          }
        });
  }

  private void cleanup(int keepLast) {
    CleanupPolicy policy =
        new CleanupPolicy(KeepPolicy.of(WITHIN, keepLast), ORPHAN_AGE, settle, false, Set.of());
    if (faulty && !undoWindow.isZero()) {
      // Policies differ, and an erasure ends the window.
      policy =
          switch (random.nextInt(8)) {
            case 0 -> policy.endingUndoWindow();
            case 1, 2 -> policy;
            default -> policy.withUndoWindow(undoWindow);
          };
    }
    if (bug == InjectedBug.NEVER_SWEEP_AGAIN) {
      policy = policy.withFullSweepInterval(Duration.ofDays(365));
    } else if (faulty && random.nextInt(4) == 0) {
      policy = policy.withFullSweepInterval(Duration.ZERO);
    }
    CleanupReport report =
        new Cleanup(
                new SimulatedProcess(this).table(),
                policy.collectingMemWal(memWal.isPresent()),
                limits,
                Progress.NONE)
            .run();
    filesOfRoutineRuns += report.routine() ? report.removedFiles().size() : 0;
  }

  private void checkNoGarbageIsLeft() {
    // The operator would tidy away the pins of readers that were killed.
    Pins pins = new Pins(new SimulatedProcess(this).table());
    pins.list().stream()
        .map(ListedPin::pin)
        .filter(pin -> pin.ttl() == null)
        .forEach(pins::release);
    // A person would release the tags that cleanups report.
    pins.tagsWithoutPin(new SimulatedProcess(this).table().refs().list(), pins.list())
        .keySet()
        .forEach(pins::releaseTag);

    cleanupTwiceAfter(Duration.ofHours(3));
    if (cleaners == 1 && !ledgerHarmed) {
      // A file has to age if two at once each leave it to the other, or if its sweep is lost.
      Set<String> stranded = new TreeSet<>();
      lance.committed().values().forEach(version -> stranded.addAll(version.needs()));
      stranded.retainAll(unneeded());
      requireNone("stranded", stranded);
    }
    cleanupTwiceAfter(ORPHAN_AGE);
    cleanupTwiceAfter(Duration.ofDays(1));
    requireNone("garbage", unneeded());
    memWal.ifPresent(MemWalActors::checkNoGarbageIsLeft);
    Set<VersionId> claimed = new HashSet<>();
    Refs.Listing refs = new SimulatedProcess(this).table().refs().list();
    refs.tags().forEach(tag -> claimed.add(tag.version()));
    refs.branches().forEach(branch -> claimed.add(branch.forkPoint()));
    branches.forEach(branch -> claimed.add(lance.head(branch).id()));
    requireNone(
        "expired",
        lance.versions().stream().map(Version::id).filter(id -> !claimed.contains(id)).toList());
  }

  private void cleanupTwiceAfter(Duration wait) {
    scheduler.sleep(wait);
    cleanup(1);
    scheduler.sleep(settle.plusSeconds(2));
    cleanup(1);
  }

  private Set<String> unneeded() {
    Set<String> keys = new TreeSet<>(bucket.keys(""));
    keys.removeIf(
        key ->
            key.matches(
                "_squire/(table.json|clock.json|usage.cache|sweep.cache|mem-wal.json)|_refs/(branches/|tags/user-).*"));
    keys.removeAll(bucket.keys(FakeShard.DIRECTORY));
    for (Version version : lance.versions()) {
      keys.remove(version.key());
      keys.removeAll(version.needs());
    }
    return keys;
  }

  private static void requireNone(String what, Collection<?> left) {
    if (!left.isEmpty()) {
      throw new InvariantViolation(what + " at the end: " + left);
    }
  }

  Part newPart(String branch) {
    return lance.write(
        oneOf(Part.Kind.DATA, Part.Kind.OVERLAY, Part.Kind.DELETION, Part.Kind.INDEX), branch);
  }

  /** An append, a rewrite or an overwrite. */
  List<Part> changed(Version base, Part added) {
    List<Part> parts = new ArrayList<>(base.parts());
    parts.removeIf(part -> part.kind() != Part.Kind.MEM_WAL && random.nextInt(3) == 0);
    parts.add(added);
    return parts;
  }

  void trace(MemoryStore.Verb verb, String key) {
    fingerprint = 31 * fingerprint + Objects.hash(verb.name(), key, bucket.now());
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Duration upTo(Duration longest) {
    return Duration.ofMillis(random.nextLong(longest.toMillis()));
  }
}

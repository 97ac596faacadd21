package dev.squire.simulation;

import dev.squire.Progress;
import dev.squire.cleanup.plan.FullSweepRecord;
import dev.squire.fake.CacheDamage;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.FakeLance.Version;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Refs;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.ledger.Ledger;
import dev.squire.pin.Grant;
import dev.squire.pin.Hold;
import dev.squire.pin.Pin;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import dev.squire.undo.Undo;
import dev.squire.undo.UndoReport;
import dev.squire.undo.UndoSelector;
import dev.squire.verify.Verifier;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Everyone but the cleaners. Readers run core's real code. Lance's writers are modelled, and stall
 * for as long as the documented guarantees allow and no longer.
 */
final class Actors {
  private final Simulation simulation;
  private final FakeLance lance;
  private final InvariantChecker checker;
  private final DeterministicScheduler scheduler;
  private int names;

  Actors(Simulation simulation) {
    this.simulation = simulation;
    this.lance = simulation.lance;
    this.checker = simulation.checker;
    this.scheduler = simulation.scheduler;
  }

  /** As the operator does: takes a pin with no expiry, moves it, and drops it. */
  void lease() {
    Table table = reader();
    Pins pins = new Pins(table);
    Runnable releaseOld = () -> {};
    for (int move = 0; move < 2; move++) {
      PinRequest request =
          new PinRequest(
              "operator",
              "lease",
              simulation.random.nextInt(4) == 0,
              null,
              simulation.random.nextBoolean());
      Pin pin = pins.place(table.resolve(new VersionSelector.Exact(someVersion().id())), request);
      Grant grant = pins.confirm(pin);
      for (int tries = 0; grant instanceof Grant.Pending && tries < 3; tries++) {
        scheduler.sleep(
            simulation.upTo(simulation.oneOf(Duration.ofSeconds(1), Duration.ofMinutes(50))));
        grant = pins.confirm(pin);
      }
      if (grant instanceof Grant.Granted) {
        InvariantChecker.Reliance reliance =
            checker.rely(
                "lease " + pin.id(), pin.version(), pin.andLater(), () -> simulation.faulty);
        releaseOld.run();
        releaseOld =
            () -> {
              checker.forget(reliance);
              pins.release(pin);
            };
        scheduler.sleep(
            simulation.upTo(simulation.oneOf(Duration.ofSeconds(2), Duration.ofMinutes(20))));
      } else {
        pins.release(pin);
      }
    }
    releaseOld.run();
  }

  /** As {@code squire hold} does, and now and then too late with a renewal. */
  void hold() {
    try (Hold hold = take(new VersionSelector.Exact(someVersion().id()), false)) {
      InvariantChecker.Reliance reliance =
          checker.rely("a hold", hold.manifest().id(), false, hold::isSafe);
      for (int renewal = 0; renewal < 4; renewal++) {
        scheduler.sleep(
            simulation.upTo(hold.renewalInterval().multipliedBy(simulation.oneOf(1, 1, 6))));
        hold.renew();
        checker.check(reliance);
      }
    }
  }

  /** A quick writer with no lease, or a slow one with a pin on everything from its version on. */
  void write() {
    String branch = simulation.anyOf(simulation.branches);
    if (simulation.random.nextBoolean()) {
      for (int commit = 0; commit < 3; commit++) {
        Version read = lance.head(branch);
        Part part = simulation.newPart(branch);
        scheduler.sleep(
            simulation.upTo(
                simulation.oneOf(Duration.ofMillis(200), Simulation.WITHIN.minusSeconds(2))));
        if (simulation.random.nextInt(8) > 0) { // Else it dies, and leaves an orphan.
          commit(read.id(), part);
        }
      }
      return;
    }
    try (Hold hold = take(new VersionSelector.Head(branch), true)) {
      checker.rely("a writer", hold.manifest().id(), true, hold::isSafe);
      Part part = simulation.newPart(branch);
      scheduler.sleep(simulation.upTo(Duration.ofMinutes(40)));
      hold.verify();
      commit(hold.manifest().id(), part);
    }
  }

  /** Makes the runs of which a cleanup reads only the ends whole, unless others come between. */
  void append() {
    String branch = simulation.anyOf(simulation.branches);
    for (int commit = 0; commit < 6; commit++) {
      Part part = lance.write(Part.Kind.DATA, branch);
      scheduler.sleep(simulation.upTo(Duration.ofMillis(100)));
      List<Part> parts = new ArrayList<>(lance.head(branch).parts());
      parts.add(part);
      checker.checkCommit(lance.commitNext(branch, parts));
    }
  }

  /** Both read an old manifest and commit a copy of it within {@code settle}, checking nothing. */
  void restoreOrFork() {
    Version old = someVersion();
    scheduler.sleep(
        simulation.upTo(
            simulation.oneOf(Duration.ofSeconds(1), Simulation.SHORT_SETTLE.minusSeconds(2))));
    if (simulation.random.nextBoolean()) {
      checker.checkCommit(lance.commitNext(old.id().branch(), old.parts()));
      simulation.memWal.ifPresent(MemWalActors::checkVersions);
      return;
    }
    String branch = "b" + names++;
    checker.checkCommit(lance.commit(new VersionId(branch, old.id().number()), old.parts()));
    scheduler.sleep(simulation.upTo(Duration.ofSeconds(2)));
    lance.record(branch, old.id());
    simulation.branches.add(branch);
  }

  /** As {@code squire undo} does. Its user relies on the versions, and may release them early. */
  void undo() {
    scheduler.sleep(
        simulation.upTo(
            simulation.oneOf(
                Duration.ofSeconds(1), Duration.ofMinutes(1), Duration.ofMinutes(14))));
    Table table = reader();
    Duration hold = Duration.ofHours(2);
    Instant end = simulation.bucket.now().plus(hold);
    UndoSelector selector =
        simulation.oneOf(
            new UndoSelector.LastCleanup(),
            new UndoSelector.Everything(),
            new UndoSelector.ByVersion(VersionId.onMain(1 + simulation.random.nextInt(4))));
    UndoReport report =
        new Undo(table, selector, hold, Set.of(), Verifier.BaseLister.NONE, Progress.NONE)
            .run("user");
    if (simulation.bug == InjectedBug.UNDO_WITHOUT_PIN) {
      return;
    }
    List<InvariantChecker.Reliance> reliances =
        Stream.concat(report.broughtBack().stream(), report.alreadyThere().stream())
            .map(
                id ->
                    checker.rely("an undo", id, false, () -> simulation.bucket.now().isBefore(end)))
            .toList();
    if (simulation.random.nextInt(4) > 0) {
      scheduler.sleep(
          simulation.upTo(simulation.oneOf(Duration.ofSeconds(2), Duration.ofMinutes(10))));
      reliances.forEach(checker::forget);
      report.pins().forEach(new Pins(table)::release);
    }
  }

  /** A tag that lands while no cleanup has announced anything is as good as a pin. */
  void tag() {
    VersionId id = someVersion().id();
    String name = "user-" + names++;
    lance.tag(name, id);
    String key = "_refs/tags/" + name + ".json";
    boolean safe = simulation.bucket.keys("_squire/notices/").isEmpty();
    if (safe) {
      checker.rely("tag " + name, id, false, () -> simulation.bucket.has(key));
    }
    if (simulation.random.nextInt(4) > 0) {
      scheduler.sleep(simulation.upTo(Duration.ofMinutes(20)));
      simulation.bucket.delete(key);
    } else if (safe) {
      scheduler.sleep(simulation.upTo(Duration.ofMinutes(20)));
      replace(id);
    }
  }

  /** Someone puts another manifest in the place of one that a cleanup may have remembered. */
  private void replace(VersionId id) {
    FakeBucket bucket = simulation.bucket;
    for (Version version : lance.versions(id.branch())) {
      if (version.id().equals(id)) {
        lance.replace(
            version,
            simulation.bug == InjectedBug.TRUST_NAMES ? bucket::putUnnoticed : bucket::put);
      }
    }
  }

  /** In one of the ways in which a cache can go wrong, with a copy from some time before. */
  void harmCache() {
    scheduler.sleep(simulation.upTo(Duration.ofMinutes(2)));
    if (simulation.bucket.has(CacheDamage.KEY)) {
      byte[] earlier = simulation.bucket.content(CacheDamage.KEY);
      Optional<byte[]> record =
          Optional.of(FullSweepRecord.KEY)
              .filter(simulation.bucket::has)
              .map(simulation.bucket::content);
      scheduler.sleep(simulation.upTo(Duration.ofMinutes(30)));
      simulation.oneOf(CacheDamage.values()).inflict(simulation.bucket, earlier, simulation.random);
      record.ifPresent(stale -> simulation.bucket.put(FullSweepRecord.KEY, stale));
    }
  }

  /** Something under {@code _squire/} is cut short, lost, or copied in from another table. */
  void harmLedger() {
    FakeBucket bucket = simulation.bucket;
    scheduler.sleep(
        simulation.upTo(simulation.oneOf(Duration.ofMillis(300), Duration.ofMinutes(10))));
    simulation.ledgerHarmed = true;
    switch (simulation.random.nextInt(4)) {
      case 0 -> {
        List<String> cut = new ArrayList<>(bucket.keys("_squire/sweeps/"));
        cut.add(Ledger.IDENTITY);
        cut.forEach(key -> bucket.put(key, ""));
        scheduler.sleep(
            simulation.upTo(simulation.oneOf(Duration.ofMillis(300), Duration.ofMinutes(10))));
        cut.forEach(bucket::delete); // As the refusal advises.
      }
      case 1 ->
          bucket.put(
              Ledger.IDENTITY,
              "{\"format\": 1, \"table\": \"%016x\"}".formatted(simulation.random.nextLong()));
      case 2 -> bucket.keys("_squire/pins/").forEach(key -> bucket.put(key, ""));
      default -> {
        // Its tag is all that is left of a pin then, and says nothing of later versions.
        for (String key : bucket.keys("_squire/pins/")) {
          Pin pin = Pin.fromKey(key).orElseThrow();
          if (!pin.andLater() && bucket.has(Refs.pinTagKey(pin.id()))) {
            bucket.delete(key);
          }
        }
      }
    }
  }

  /** The reader goes on while its cluster is built again, whose operator takes the pin over. */
  void leaseInALostCluster() {
    Table table = reader();
    ManifestFile version = table.resolve(new VersionSelector.Exact(someVersion().id()));
    boolean andLater = simulation.random.nextBoolean();
    Pins lost = new Pins(table);
    Pin old = lost.place(version, new PinRequest("lost", "lease", andLater, null, false));
    if (!(lost.confirm(old) instanceof Grant.Granted)) {
      lost.release(old);
      return;
    }
    InvariantChecker.Reliance reliance =
        checker.rely("a lost cluster", old.version(), andLater, () -> simulation.faulty);
    scheduler.sleep(simulation.upTo(Duration.ofMinutes(20)));

    Pins rebuilt = new Pins(reader());
    Pin adopted = rebuilt.place(version, new PinRequest("rebuilt", "lease", andLater, null, false));
    if (rebuilt.confirm(adopted) instanceof Grant.Granted) {
      rebuilt.release(old);
      scheduler.sleep(simulation.upTo(Duration.ofMinutes(10)));
      checker.check(reliance);
      checker.forget(reliance);
    }
    rebuilt.release(adopted);
  }

  private void commit(VersionId read, Part part) {
    Version head = lance.head(read.branch());
    long seen =
        lance.versions(read.branch()).stream()
            .filter(version -> version.id().number() > read.number())
            .count();
    if (read.number() + seen != head.id().number()) {
      throw new InvariantViolation("a hole hides conflicts from a writer at " + read);
    }
    checker.checkCommit(lance.commitNext(read.branch(), simulation.changed(head, part)));
  }

  private Hold take(VersionSelector selector, boolean andLater) {
    AtomicInteger waits = new AtomicInteger();
    return Hold.take(
        reader(),
        selector,
        new PinRequest(
            "hold", "reader", andLater, Duration.ofMinutes(simulation.oneOf(2, 20)), true),
        why -> {
          if (waits.incrementAndGet() > 5) {
            throw new DeterministicScheduler.Killed();
          }
        });
  }

  private Table reader() {
    SimulatedProcess host = new SimulatedProcess(simulation);
    simulation.readers.add(host);
    return host.table();
  }

  private Version someVersion() {
    return simulation.anyOf(lance.versions(simulation.anyOf(simulation.branches)));
  }
}

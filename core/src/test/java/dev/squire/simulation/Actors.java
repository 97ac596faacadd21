package dev.squire.simulation;

import dev.squire.fake.Bucket;
import dev.squire.fake.CacheDamage;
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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Everyone but the cleaners. Readers run core's real code. Lance's writers are modelled, and stall
 * for as long as the documented guarantees allow and no longer.
 */
final class Actors {
  private final World world;
  private final FakeLance lance;
  private final Referee referee;
  private final Scheduler scheduler;
  private int names;

  Actors(World world) {
    this.world = world;
    this.lance = world.lance;
    this.referee = world.referee;
    this.scheduler = world.scheduler;
  }

  /** As the operator does: takes a pin with no expiry, moves it, and drops it. */
  void lease() {
    Table table = reader();
    Pins pins = new Pins(table);
    Runnable releaseOld = () -> {};
    for (int move = 0; move < 2; move++) {
      PinRequest request =
          new PinRequest(
              "operator", "lease", world.random.nextInt(4) == 0, null, world.random.nextBoolean());
      Pin pin = pins.place(table.resolve(new VersionSelector.Exact(someVersion().id())), request);
      Grant grant = pins.confirm(pin);
      for (int tries = 0; grant instanceof Grant.Pending && tries < 3; tries++) {
        scheduler.sleep(world.upTo(world.oneOf(Duration.ofSeconds(1), Duration.ofMinutes(50))));
        grant = pins.confirm(pin);
      }
      if (grant instanceof Grant.Granted) {
        Referee.Reliance reliance =
            referee.rely("lease " + pin.id(), pin.version(), pin.andLater(), () -> world.faulty);
        releaseOld.run();
        releaseOld =
            () -> {
              referee.forget(reliance);
              pins.release(pin);
            };
        scheduler.sleep(world.upTo(world.oneOf(Duration.ofSeconds(2), Duration.ofMinutes(20))));
      } else {
        pins.release(pin);
      }
    }
    releaseOld.run();
  }

  /** As {@code squire hold} does, and now and then too late with a renewal. */
  void hold() {
    try (Hold hold = take(new VersionSelector.Exact(someVersion().id()), false)) {
      Referee.Reliance reliance = referee.rely("a hold", hold.manifest().id(), false, hold::isSafe);
      for (int renewal = 0; renewal < 4; renewal++) {
        scheduler.sleep(world.upTo(hold.renewalInterval().multipliedBy(world.oneOf(1, 1, 6))));
        hold.renew();
        referee.check(reliance);
      }
    }
  }

  /** A quick writer with no lease, or a slow one with a pin on everything from its version on. */
  void write() {
    String branch = world.anyOf(world.branches);
    if (world.random.nextBoolean()) {
      for (int commit = 0; commit < 3; commit++) {
        Version read = lance.head(branch);
        Part part = world.newPart(branch);
        scheduler.sleep(
            world.upTo(world.oneOf(Duration.ofMillis(200), World.WITHIN.minusSeconds(2))));
        if (world.random.nextInt(8) > 0) { // Else it dies, and leaves an orphan.
          commit(read.id(), part);
        }
      }
      return;
    }
    try (Hold hold = take(new VersionSelector.Head(branch), true)) {
      referee.rely("a writer", hold.manifest().id(), true, hold::isSafe);
      Part part = world.newPart(branch);
      scheduler.sleep(world.upTo(Duration.ofMinutes(40)));
      hold.verify();
      commit(hold.manifest().id(), part);
    }
  }

  /** Both read an old manifest and commit a copy of it within {@code settle}, checking nothing. */
  void restoreOrFork() {
    Version old = someVersion();
    scheduler.sleep(
        world.upTo(world.oneOf(Duration.ofSeconds(1), World.SHORT_SETTLE.minusSeconds(2))));
    if (world.random.nextBoolean()) {
      referee.checkCommit(lance.commitNext(old.id().branch(), old.parts()));
      return;
    }
    String branch = "b" + names++;
    referee.checkCommit(lance.commit(new VersionId(branch, old.id().number()), old.parts()));
    scheduler.sleep(world.upTo(Duration.ofSeconds(2)));
    lance.record(branch, old.id());
    world.branches.add(branch);
  }

  /** A tag that lands while no cleanup has announced anything is as good as a pin. */
  void tag() {
    VersionId id = someVersion().id();
    String name = "user-" + names++;
    lance.tag(name, id);
    String key = "_refs/tags/" + name + ".json";
    boolean safe = world.bucket.keys("_squire/notices/").isEmpty();
    if (safe) {
      referee.rely("tag " + name, id, false, () -> world.bucket.has(key));
    }
    if (world.random.nextInt(4) > 0) {
      scheduler.sleep(world.upTo(Duration.ofMinutes(20)));
      world.bucket.delete(key);
    } else if (safe) {
      scheduler.sleep(world.upTo(Duration.ofMinutes(20)));
      replace(id);
    }
  }

  /** Someone puts another manifest in the place of one that a cleanup may have remembered. */
  private void replace(VersionId id) {
    Bucket bucket = world.bucket;
    for (Version version : lance.versions(id.branch())) {
      if (version.id().equals(id)) {
        lance.replace(
            version, world.shortcut == Shortcut.TRUST_NAMES ? bucket::putUnnoticed : bucket::put);
      }
    }
  }

  /** In one of the ways in which a cache can go wrong, with a copy from some time before. */
  void harmCache() {
    scheduler.sleep(world.upTo(Duration.ofMinutes(2)));
    if (world.bucket.has(CacheDamage.KEY)) {
      byte[] earlier = world.bucket.content(CacheDamage.KEY);
      scheduler.sleep(world.upTo(Duration.ofMinutes(30)));
      world.oneOf(CacheDamage.values()).inflict(world.bucket, earlier, world.random);
    }
  }

  /** Something under {@code _squire/} is cut short, lost, or copied in from another table. */
  void harmLedger() {
    Bucket bucket = world.bucket;
    scheduler.sleep(world.upTo(world.oneOf(Duration.ofMillis(300), Duration.ofMinutes(10))));
    world.ledgerHarmed = true;
    switch (world.random.nextInt(4)) {
      case 0 -> {
        List<String> cut = new ArrayList<>(bucket.keys("_squire/sweeps/"));
        cut.add(Ledger.IDENTITY);
        cut.forEach(key -> bucket.put(key, ""));
        scheduler.sleep(world.upTo(world.oneOf(Duration.ofMillis(300), Duration.ofMinutes(10))));
        cut.forEach(bucket::delete); // As the refusal advises.
      }
      case 1 ->
          bucket.put(
              Ledger.IDENTITY,
              "{\"format\": 1, \"table\": \"%016x\"}".formatted(world.random.nextLong()));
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
    boolean andLater = world.random.nextBoolean();
    Pins lost = new Pins(table);
    Pin old = lost.place(version, new PinRequest("lost", "lease", andLater, null, false));
    if (!(lost.confirm(old) instanceof Grant.Granted)) {
      lost.release(old);
      return;
    }
    Referee.Reliance reliance =
        referee.rely("a lost cluster", old.version(), andLater, () -> world.faulty);
    scheduler.sleep(world.upTo(Duration.ofMinutes(20)));

    Pins rebuilt = new Pins(reader());
    Pin adopted = rebuilt.place(version, new PinRequest("rebuilt", "lease", andLater, null, false));
    if (rebuilt.confirm(adopted) instanceof Grant.Granted) {
      rebuilt.release(old);
      scheduler.sleep(world.upTo(Duration.ofMinutes(10)));
      referee.check(reliance);
      referee.forget(reliance);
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
      throw new Violation("a hole hides conflicts from a writer at " + read);
    }
    referee.checkCommit(lance.commitNext(read.branch(), world.changed(head, part)));
  }

  private Hold take(VersionSelector selector, boolean andLater) {
    AtomicInteger waits = new AtomicInteger();
    return Hold.take(
        reader(),
        selector,
        new PinRequest("hold", "reader", andLater, Duration.ofMinutes(world.oneOf(2, 20)), true),
        why -> {
          if (waits.incrementAndGet() > 5) {
            throw new Scheduler.Killed();
          }
        });
  }

  private Table reader() {
    Host host = new Host(world);
    world.readers.add(host);
    return host.table();
  }

  private Version someVersion() {
    return world.anyOf(lance.versions(world.anyOf(world.branches)));
  }
}

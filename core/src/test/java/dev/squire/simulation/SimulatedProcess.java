package dev.squire.simulation;

import dev.squire.Environment;
import dev.squire.Time;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeShard;
import dev.squire.fake.MemoryStore;
import dev.squire.lance.Table;
import dev.squire.store.KeyRange;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** One life of one process: its clocks, and its unreliable way to the store. */
final class SimulatedProcess extends MemoryStore implements Time {
  /** The protocol assumes that a request lands within an hour or never. */
  private static final Duration LONGEST_FLIGHT = Duration.ofMinutes(55);

  private final Simulation simulation;
  private final RandomGenerator random;
  private final Duration skew;
  private final int calm;
  private final Set<String> noticesSeen = new TreeSet<>();
  private Duration timeAsleep = Duration.ZERO;
  private boolean dead;
  private String stalePrefix;
  private NavigableMap<String, FakeBucket.Blob> stale;

  SimulatedProcess(Simulation simulation) {
    super(simulation.bucket);
    this.simulation = simulation;
    this.random = simulation.random;
    this.skew =
        !simulation.faulty
            ? Duration.ZERO
            : simulation.oneOf(
                Duration.ZERO,
                Duration.ZERO,
                Duration.ofDays(8),
                Duration.ofDays(-8),
                Duration.ofSeconds(40));
    this.calm = simulation.oneOf(1, 3, 10);
  }

  Table table() {
    return new Table(this, new Environment(this, random, 1));
  }

  @Override
  public Instant now() {
    return bucket.now().plus(skew);
  }

  @Override
  public long nanoTime() {
    return Duration.between(FakeBucket.START, bucket.now()).minus(timeAsleep).toNanos();
  }

  @Override
  public void sleep(Duration duration) {
    if (simulation.bug != InjectedBug.SKIP_SETTLE || !duration.equals(Simulation.SHORT_SETTLE)) {
      simulation.scheduler.sleep(duration);
    }
  }

  /** As for a table on a network file system, which cannot tell its time without a write. */
  @Override
  public Instant estimateTime(String directory) {
    return now();
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    boolean skips =
        simulation.bug == InjectedBug.LOOK_INTO_WINDOW_ONCE
            && range.first().equals("_squire/sweeps")
            && !simulation.readers.contains(this);
    skips |= simulation.bug == InjectedBug.FORGET_SIDECARS && range.first().matches("data/\\d+/");
    return skips ? List.of() : super.list(range);
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    boolean forgets = simulation.bug == InjectedBug.FORGET_FENCES && key.contains("/wal/");
    return super.read(key, offset, length)
        .map(bytes -> forgets ? FakeShard.entry(1, false) : bytes);
  }

  @Override
  protected int pageSize() {
    return oneIn(8) ? 1 + random.nextInt(4) : 1000;
  }

  @Override
  protected boolean turnsDown(String key) {
    return oneIn(30);
  }

  @Override
  protected <T> T request(Verb verb, String key, Supplier<T> effect) {
    boolean changes = verb == Verb.PUT || verb == Verb.DELETE;
    // Races are decided at the writes, and around the looks at notices, so linger there.
    int exposure = changes || key.startsWith("_squire/notices/") ? 1 : 8;
    dead |= oneIn(60 * exposure);
    if (dead) {
      throw new DeterministicScheduler.Killed();
    }
    takeShortcut(verb, key);
    simulation.scheduler.sleep(
        oneIn(4 * exposure) ? stall(LONGEST_FLIGHT) : Duration.ofMillis(1 + random.nextInt(10)));
    if (oneIn(50 * exposure)) {
      if (changes && random.nextBoolean()) {
        simulation.scheduler.spawn(
            stall(Duration.ofMinutes(4)), () -> land(verb, key, effect)); // All the same.
      }
      throw new StoreException(StoreException.Kind.FAILED, "503, even after retries", null);
    }
    T answer = land(verb, key, effect);
    if (oneIn(12 * exposure)) {
      Duration pause = stall(Duration.ofHours(3));
      timeAsleep = random.nextBoolean() ? timeAsleep.plus(pause) : timeAsleep;
      simulation.scheduler.sleep(pause);
    }
    return answer;
  }

  @Override
  protected NavigableMap<String, FakeBucket.Blob> visible(String prefix) {
    return stale != null && prefix.startsWith(stalePrefix)
        ? stale.subMap(prefix, true, prefix + Character.MAX_VALUE, false)
        : super.visible(prefix);
  }

  private <T> T land(Verb verb, String key, Supplier<T> effect) {
    simulation.trace(verb, key);
    boolean writesBack =
        verb == Verb.PUT && simulation.lance.committed().containsKey(key) && !bucket.has(key);
    T answer = effect.get();
    if (writesBack) {
      simulation.checker.checkWrittenBack(key);
    }
    if (writesBack
        || (key.startsWith(FakeShard.DIRECTORY) && (verb == Verb.PUT || verb == Verb.DELETE))) {
      simulation.memWal.ifPresent(MemWalActors::checkVersions);
    }
    if (simulation.bug == InjectedBug.UNDO_WITHOUT_PIN
        && key.contains("." + UndoWindow.PIN_OWNER + ".undo-")) {
      bucket.delete(key);
    }
    if (simulation.bug == InjectedBug.NO_BATCH_NOTICE
        && key.matches("_squire/notices/\\w+\\.\\d+\\.json")) {
      bucket.delete(key);
    }
    return answer;
  }

  private void takeShortcut(Verb verb, String key) {
    if ((simulation.bug == InjectedBug.DROP_DEAD_NOTICE
            || simulation.bug == InjectedBug.NO_BATCH_NOTICE)
        && verb == Verb.DELETE
        && key.startsWith("_versions/")
        && simulation.faulty) {
      // It does harm only while another cleanup's delete is long in flight, which is seldom.
      simulation.scheduler.sleep(simulation.upTo(Simulation.WITHIN));
    }
    if (simulation.bug == InjectedBug.UNDO_WITHOUT_PIN
        && verb == Verb.PUT
        && key.startsWith("_versions/")) {
      // It does harm only if a whole cleanup passes between the check and the write.
      simulation.scheduler.sleep(simulation.upTo(Duration.ofMinutes(40)));
    }
    if (!key.startsWith("_squire/notices/")) {
      return;
    }
    if (simulation.bug == InjectedBug.LIST_PINS_FIRST && verb == Verb.PUT && stale == null) {
      freeze("_squire/pins/");
    } else if (simulation.bug == InjectedBug.HEAD_FIRST
        && verb == Verb.LIST
        && simulation.readers.contains(this)) {
      freeze("_versions/");
    } else if (simulation.bug == InjectedBug.DROP_DEAD_NOTICE && verb == Verb.READ) {
      noticesSeen.add(key);
    } else if (simulation.bug == InjectedBug.DROP_DEAD_NOTICE && verb == Verb.DELETE) {
      noticesSeen.forEach(bucket::delete);
    }
  }

  private void freeze(String prefix) {
    stalePrefix = prefix;
    stale = new TreeMap<>(bucket.under(prefix));
  }

  private Duration stall(Duration longest) {
    return simulation.upTo(
        simulation.oneOf(
            Duration.ofMillis(300), Duration.ofSeconds(3), Duration.ofMinutes(1), longest));
  }

  private boolean oneIn(int chances) {
    return simulation.faulty && random.nextInt(chances * calm) == 0;
  }
}

package dev.squire.e2e.soak;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Place;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionNotFoundException;
import dev.squire.lance.VersionSelector;
import dev.squire.pin.KeptHold;
import dev.squire.pin.ListedPin;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;

/** One of the soak's tables, and what its actors know about it together. */
final class SoakTable {
  /** The key of the table's metadata that a writer sets in the transactions of its appends. */
  static final String OFFSET = "offset";

  /** Lance could have chosen such a name. But no manifest shows that it did, so the file stays. */
  static final String FOREIGN_FILE = "_deletions/foreign-";

  static final int FOREIGN_FILES = 1001;

  private static final Duration LEASE_TTL = Duration.ofMinutes(5);

  final String name;
  final Place place;
  final int keepLast;

  /** If so, appends also set the {@link #OFFSET}. */
  final boolean appendOnly;

  final RowModel model = new RowModel();

  /** Each commit of a writer takes the read lock. */
  final ReadWriteLock writing = new ReentrantReadWriteLock(/* fair= */ true);

  /** Held until the model knows what has come of a restore. It can judge no scan meanwhile. */
  final Lock restoring = new ReentrantLock();

  /** The pins of commands that were cut off, which are left to lapse. */
  final Set<String> abandonedPins = ConcurrentHashMap.newKeySet();

  final AtomicInteger acknowledgedOffset = new AtomicInteger();

  private final Table direct;
  private final Table forLeases;

  SoakTable(String name, int keepLast, boolean appendOnly, FaultyStore leasesThrough) {
    this.name = name;
    this.keepLast = keepLast;
    this.appendOnly = appendOnly;
    place = Place.onMinio().sibling(name + ".lance");
    direct = new Table(place.open(), Environment.system());
    forLeases = new Table(leasesThrough.reach(place).open(), Environment.system());
  }

  /**
   * Makes a cleanup treat the table as a large one, at no cost to a scan. It reads only the tails
   * of large manifests in a run of appends, and lists many files only in a full sweep.
   */
  void makeLarge() {
    Lance.NEWEST
        .at(place)
        .perform("metadata", Map.of("metadata", Map.of("padding", "x".repeat(64 << 10))));
    direct
        .environment()
        .fetchEach(
            IntStream.range(0, FOREIGN_FILES).mapToObj(i -> FOREIGN_FILE + i + ".bin").toList(),
            key -> direct.store().create(key, new byte[1]),
            (key, created) -> {});
  }

  long head() {
    return direct.head(VersionId.MAIN).number();
  }

  List<Long> versions() {
    return direct.versions(VersionId.MAIN).stream().map(ManifestFile::number).toList();
  }

  /** Empty if there is no such version. */
  Optional<String> operationOf(long version) {
    return direct
        .find(VersionId.onMain(version))
        .map(file -> direct.transaction(direct.read(file)).orElseThrow().operation());
  }

  Optional<String> promotedOffset() {
    return Optional.ofNullable(
        direct.read(direct.head(VersionId.MAIN)).tableMetadata().get(OFFSET));
  }

  List<ListedPin> pins() {
    return new Pins(direct).list();
  }

  Optional<KeptHold> leaseToRead(long version) {
    return lease(new VersionSelector.Exact(VersionId.onMain(version)), /* andLater= */ false);
  }

  Optional<KeptHold> leaseToWrite() {
    return lease(new VersionSelector.Head(VersionId.MAIN), /* andLater= */ true);
  }

  /** Empty if the version has gone, or a cleanup, which may be dead, does not give it up soon. */
  private Optional<KeptHold> lease(VersionSelector selector, boolean andLater) {
    PinRequest request =
        new PinRequest("soak", andLater ? "writer" : "reader", andLater, LEASE_TTL, true);
    try {
      return Optional.of(KeptHold.take(forLeases, selector, request, new Impatience()));
    } catch (VersionNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return name;
  }

  private static final class Impatience implements Progress {
    private int waits;

    @Override
    public void report(String step, long done, long total) {}

    @Override
    public void waiting(String why) {
      if (++waits > 5) {
        throw new VersionNotFoundException(why);
      }
    }
  }
}

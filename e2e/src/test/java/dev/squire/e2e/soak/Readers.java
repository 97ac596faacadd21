package dev.squire.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.pin.KeptHold;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntPredicate;

/** Reads versions with either release of Lance, and judges the answers. */
final class Readers {
  static final String READS = "readers: leased reads";
  static final String SPARED = "readers: leased reads that a cleanup had to spare";
  static final String SEARCHES = "readers: searches compared with a scan";

  /** Two rows have the same vector if their ids are a multiple of this apart. */
  private static final int VECTOR_PERIOD = 10_007;

  private final FaultyStore store;
  private final Random random;
  private final Tally tally;

  Readers(FaultyStore store, long seed, Tally tally) {
    this.store = store;
    this.random = new Random(seed);
    this.tally = tally;
  }

  /** Leases a version, and reads it before and after a wait in which cleanups can go past it. */
  void readTwice(SoakTable table, Runnable wait) {
    List<Long> versions = table.versions();
    // The oldest are the ones that cleanups are after.
    long version =
        versions.get(
            random.nextInt(4) == 0
                ? versions.size() - 1
                : random.nextInt(Math.min(20, versions.size())));
    Optional<KeptHold> granted = table.leaseToRead(version);
    if (granted.isEmpty()) {
      tally.count("readers: leases not granted");
      return;
    }
    try (KeptHold lease = granted.get()) {
      Scan first = check(table, version);
      wait.run();
      boolean spared = table.head() > version && !table.versions().contains(version + 1);
      LanceData data = open(table.place, version);
      if (!Scan.of(data.read()).equals(first)) {
        tally.violation("Version %d of %s has changed its rows.".formatted(version, table));
      }
      compareSearches(data, first, "Version %d of %s".formatted(version, table));
      if (lease.isLost()) {
        tally.violation("The lease on version %d of %s was lost.".formatted(version, table));
      }
      tally.count(READS, 2);
      tally.count(SPARED, spared ? 1 : 0);
    }
  }

  /** Judges a version by the model. Something must keep it meanwhile. */
  Scan check(SoakTable table, long version) {
    return check(table, version, table.place);
  }

  /** As {@link #check(SoakTable, long)}, for a clone of the version. */
  Scan check(SoakTable table, long version, Place copy) {
    Scan scan = Scan.of(open(copy, version).read());
    table.restoring.lock();
    try {
      table
          .model
          .judge(version, scan)
          .forEach(
              fault -> tally.violation("Version %d of %s: %s".formatted(version, copy, fault)));
    } finally {
      table.restoring.unlock();
    }
    tally.count("readers: scans judged by the model");
    return scan;
  }

  private LanceData open(Place place, long version) {
    Lance lance = random.nextBoolean() ? Lance.V13 : Lance.NEWEST;
    return lance.at(store.reach(place)).atVersion(version);
  }

  /** One search for each of the three indexes. */
  private void compareSearches(LanceData data, Scan scan, String what) {
    int row = scan.ids().nextSetBit(random.nextInt(scan.ids().length()));
    int label = random.nextInt(7);
    Map<String, IntPredicate> filters =
        Map.of(
            "id >= " + row,
            id -> id >= row,
            "label = 'label%d'".formatted(label),
            id -> id % 7 == label && !scan.updated().get(id));
    filters.forEach(
        (where, matches) -> {
          List<Integer> found = ids(data.ask("where", Map.of("where", where)));
          List<Integer> scanned = scan.ids().stream().filter(matches).boxed().toList();
          if (!found.equals(scanned)) {
            tally.violation(
                "%s finds other rows for %s than a scan: %d for %d."
                    .formatted(what, where, found.size(), scanned.size()));
          }
        });
    List<Integer> nearest = ids(data.ask("nearest", Map.of("id", row)));
    if (nearest.stream().noneMatch(id -> (id - row) % VECTOR_PERIOD == 0 && scan.ids().get(id))) {
      tally.violation("%s finds %s for the vector of row %d.".formatted(what, nearest, row));
    }
    tally.count(SEARCHES, filters.size() + 1);
  }

  private static List<Integer> ids(JsonNode array) {
    return array.valueStream().map(JsonNode::asInt).toList();
  }
}

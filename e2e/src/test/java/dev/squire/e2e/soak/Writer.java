package dev.squire.e2e.soak;

import dev.squire.Time;
import dev.squire.e2e.soak.RowModel.Change;
import dev.squire.e2e.soak.RowModel.Kind;
import dev.squire.e2e.support.FaultProxy.Answer;
import dev.squire.e2e.support.FaultProxy.Request;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.pin.KeptHold;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A process of one release of Lance that commits under a lease, and is killed now and then. */
final class Writer implements AutoCloseable {
  static final String COMMITS = "writers: commits";

  private static final int ROWS = 5;
  private static final int COMMITS_IN_A_STEP = 8;
  private static final int COMMITS_BETWEEN_KILLS = 120;
  private static final Pattern CONFLICT =
      Pattern.compile("(?i)conflict|incompatible transaction|too many concurrent writers");

  private final Lance lance;
  private final SoakTable table;
  private final Random random;
  private final Tally tally;
  private FaultyStore store;
  private volatile LanceData data;
  private volatile boolean dieAtCommit;
  private volatile boolean killed;

  Writer(Lance lance, SoakTable table, long seed, Tally tally) {
    this.lance = lance;
    this.table = table;
    this.random = new Random(seed);
    this.tally = tally;
    start();
  }

  static boolean isConflict(Lance.Failure failure) {
    return CONFLICT.matcher(failure.getMessage()).find();
  }

  /** Makes the table, with a scalar index of each of two kinds and a vector index. */
  void create(int rows) {
    Change first = table.model.beginAppend(rows);
    lance.at(table.place).create(rows, Map.of("created", true));
    table.model.end(first, true, table.head());
    lance.at(table.place).index("BTREE").index("BITMAP").index("IVF_FLAT");
    table.makeLarge();
  }

  void step() {
    Optional<KeptHold> granted = table.leaseToWrite();
    if (granted.isEmpty()) {
      tally.count("writers: leases not granted");
      return;
    }
    try (KeptHold lease = granted.get()) {
      for (int i = 0; i < COMMITS_IN_A_STEP && lease.hold().isSafe(); i++) {
        dieAtCommit = random.nextInt(COMMITS_BETWEEN_KILLS) == 0;
        switch (table.appendOnly ? 0 : random.nextInt(5)) {
          case 3 -> change(Kind.DELETE, "delete");
          case 4 -> change(Kind.UPDATE, "update");
          default -> append();
        }
        Time.SYSTEM.sleep(Duration.ofMillis(random.nextInt(2000)));
      }
    } finally {
      dieAtCommit = false;
    }
  }

  /** The caller holds a lease, or knows that no cleanup is running. */
  void append() {
    Change change = table.model.beginAppend(ROWS);
    Map<String, Object> rows =
        new HashMap<>(Map.of("from", change.firstId(), "count", ROWS, "created", true));
    // LanceDB for Node cannot give a transaction properties.
    boolean hasOffset = table.appendOnly && lance == Lance.NEWEST;
    if (hasOffset) {
      String key = "__table_metadata__." + SoakTable.OFFSET;
      rows.put("properties", Map.of(key, String.valueOf(change.firstId())));
    }
    if (commit(change, "append", rows) && hasOffset) {
      table.acknowledgedOffset.set(change.firstId());
    }
  }

  /** Of a few recent rows, since the older ones expire. */
  private void change(Kind kind, String operation) {
    int end = table.model.settledIds() - random.nextInt(200);
    int first = end - random.nextInt(1, 2 * ROWS);
    BitSet ids = new BitSet();
    ids.set(first, end);
    String where = "id >= %d AND id < %d".formatted(first, end);
    commit(table.model.begin(kind, ids), operation, Map.of("where", where));
  }

  private boolean commit(Change change, String operation, Map<String, Object> arguments) {
    boolean acknowledged = false;
    table.writing.readLock().lock();
    try {
      data.perform(operation, arguments);
      acknowledged = true;
      tally.count(COMMITS);
      tally.count(COMMITS + " by Lance " + lance);
    } catch (RuntimeException | AssertionError e) {
      if (killed) {
        tally.count("writers: killed as they committed");
        close();
        start();
      } else if (e instanceof Lance.Failure failure && isConflict(failure)) {
        tally.count("writers: conflicts");
      } else {
        tally.violation("Lance %s could not write %s: %s".formatted(lance, table, e.getMessage()));
      }
    } finally {
      table.writing.readLock().unlock();
    }
    table.model.end(change, acknowledged, table.head());
    return acknowledged;
  }

  private void start() {
    Function<Request, Answer> faults = FaultyStore.occasionalFaults(random.nextLong(), tally);
    boolean lastRequestLands = random.nextBoolean();
    killed = false;
    store =
        new FaultyStore(
            request -> {
              if (!dieAtCommit || !request.writes(".manifest")) {
                return faults.apply(request);
              }
              killed = true;
              data.kill();
              return lastRequestLands ? null : FaultyStore.SERVER_ERROR;
            });
    data = lance.separatelyAt(store.reach(table.place));
  }

  @Override
  public void close() {
    data.kill();
    store.close();
  }
}

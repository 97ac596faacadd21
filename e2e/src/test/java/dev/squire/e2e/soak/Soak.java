package dev.squire.e2e.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.Time;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.StreamedTable;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * Writers of two releases of Lance, leased readers and every operation, with kills and faults of
 * the store, on three tables in MinIO. It works in rounds, and audits the tables after each.
 *
 * <p>Not part of the build: run it with {@code -Dit.test=Soak}. It takes {@code -Dminutes} (10),
 * {@code -Dcores} (0.33) for the processor time that it uses on average, and {@code -Dseed}, which
 * repeats the choices but not the order in which the processes meet.
 */
class Soak {
  private static final Duration ROUND = Duration.ofMinutes(15);

  /** Each command must have done work, and each hazard have come up, once for each such time. */
  private static final Duration COVERAGE_PERIOD = Duration.ofMinutes(20);

  private final Duration length = Duration.ofMinutes(Long.getLong("minutes", 10));
  private final long seed = Long.getLong("seed", new Random().nextLong());
  private final Random random = new Random(seed);
  private final Tally tally = new Tally();
  private final Pace pace = new Pace(Double.parseDouble(System.getProperty("cores", "0.33")));
  private final FaultyStore faultyStore =
      new FaultyStore(FaultyStore.occasionalFaults(random.nextLong(), tally));

  /** Rows are deleted, updated, expired, erased and restored. */
  private final SoakTable documents = new SoakTable("documents", 24, false, faultyStore);

  /** Rows are only appended, with offsets to promote, and the history is long. */
  private final SoakTable events = new SoakTable("events", 40, true, faultyStore);

  private final SoakTable streamed = new SoakTable("streamed", 1, false, faultyStore);

  private final Commands commands = new Commands(random.nextLong(), tally);
  private final Readers readers = new Readers(faultyStore, random.nextLong(), tally);
  private final Operations operations = new Operations(commands, readers, random.nextLong(), tally);
  private final Audit audit = new Audit(commands, readers, tally);
  private final MemWalStream stream = new MemWalStream(streamed, commands, tally);
  private final Writer documentWriter = writer(Lance.V13, documents);
  private final Writer eventWriter = writer(Lance.V13, events);
  private final List<Writer> writers =
      List.of(
          documentWriter,
          eventWriter,
          writer(Lance.NEWEST, documents),
          writer(Lance.NEWEST, events));

  private volatile Instant endOfRound;

  @Test
  void noGuaranteeIsBroken() throws InterruptedException {
    tally.print("seed " + seed);
    Awaitility.setDefaultTimeout(Duration.ofMinutes(2)); // For a proxy's stalled requests.
    Instant end = Instant.now().plus(length);
    ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();
    long interval = Pace.SAMPLE_INTERVAL.toMillis();
    var unused = timers.scheduleWithFixedDelay(pace::sample, interval, interval, MILLISECONDS);
    unused = timers.scheduleAtFixedRate(() -> tally.print(progress()), 1, 1, MINUTES);
    try (faultyStore) {
      documentWriter.create(500);
      eventWriter.create(500);
      List<Runnable> actors = actors();
      do {
        endOfRound = Collections.min(List.of(end, Instant.now().plus(ROUND)));
        runRound(actors);
        auditAll(/* last= */ endOfRound.equals(end));
      } while (!endOfRound.equals(end));
    } finally {
      timers.shutdownNow();
      writers.forEach(Writer::close);
      tally.print("seed %d, %s%n%s".formatted(seed, progress(), tally.summary()));
    }
    assertThat(tally.violations()).isEmpty();
    assertThat(mustHappen()).filteredOn(this::isRare).as("what happened too seldom").isEmpty();
  }

  private Writer writer(Lance lance, SoakTable table) {
    return new Writer(lance, table, random.nextLong(), tally);
  }

  /**
   * Each is one thread's step. Restores are in one rotation, since the model takes one at a time.
   */
  private List<Runnable> actors() {
    List<Runnable> actors = new ArrayList<>();
    writers.forEach(writer -> actors.add(writer::step));
    for (SoakTable table : List.of(documents, events)) {
      actors.add(() -> readers.readTwice(table, this::letCleanupsPass));
      actors.add(() -> operations.cleanUp(table));
    }
    actors.add(
        rotation()
            .with(() -> commands.run(Command.COMPACT, documents), Command.COMPACT)
            .with(() -> commands.run(Command.COMPACT, events))
            .with(() -> commands.run(Command.INDEX, documents), Command.INDEX)
            .with(() -> operations.expireRows(documents), Command.EXPIRE_ROWS)
            .with(() -> operations.maintain(events), Command.MAINTAIN));
    actors.add(
        rotation()
            .with(() -> commands.run(Command.COMPACT, documents, "--target-rows=300"))
            .with(() -> commands.run(Command.REBUILD, documents), Command.REBUILD)
            .with(() -> commands.run(Command.INDEX, events))
            .with(() -> commands.run(Command.VERIFY_INDEXES, documents))
            .with(() -> operations.erase(documents))
            .with(stream::step, Command.CLEANUP_OF_MEM_WAL));
    actors.add(
        rotation()
            .with(() -> operations.undo(documents), Command.UNDO)
            .with(() -> operations.undo(events), Command.UNDO)
            .with(
                () -> operations.makeClone(Command.SHALLOW_CLONE, documents), Command.SHALLOW_CLONE)
            .with(() -> operations.makeClone(Command.DEEP_CLONE, documents), Command.DEEP_CLONE)
            .with(() -> operations.look(documents))
            .with(() -> operations.look(events)));
    actors.add(
        rotation()
            .with(() -> operations.promote(events))
            .with(() -> operations.promote(events))
            .with(() -> operations.restore(documents), Command.RESTORE)
            .with(() -> operations.disableAutoCleanup(documents), Command.DISABLE_AUTO_CLEANUP));
    return actors;
  }

  private Rotation rotation() {
    return new Rotation(random.nextLong(), command -> isRare(command.counted(Commands.SUCCEEDED)));
  }

  private boolean isRare(String count) {
    return tally.get(count) < length.dividedBy(COVERAGE_PERIOD);
  }

  /** Until well into the next turn of the other actors. */
  private void letCleanupsPass() {
    Time.SYSTEM.sleep(Duration.ofSeconds(10));
    if (pace.awaitTurn(endOfRound)) {
      Time.SYSTEM.sleep(Duration.ofSeconds(10));
    }
  }

  private void runRound(List<Runnable> actors) throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Runnable actor : actors) {
      Random delays = new Random(random.nextLong());
      threads.execute(
          () -> {
            while (pace.awaitTurn(endOfRound)) {
              Time.SYSTEM.sleep(Duration.ofMillis(delays.nextInt(5000)));
              guarded(actor);
            }
          });
    }
    threads.shutdown();
    assertThat(threads.awaitTermination(ROUND.multipliedBy(2).toMinutes(), MINUTES))
        .as("whether every actor has ended its step")
        .isTrue();
  }

  /** The last audit keeps only the heads. */
  private void auditAll(boolean last) {
    guarded(
        () -> {
          audit.checkContent(documents);
          audit.releasePins(documents);
          audit.removeStagedManifests(documents, documentWriter);
          audit.erase(documents);
          audit.collectGarbage(documents, last ? 1 : documents.keepLast, List.of());
          audit.checkContent(documents);
        });
    guarded(
        () -> {
          audit.checkContent(events);
          audit.releasePins(events);
          audit.removeStagedManifests(events, eventWriter);
          commands.require(Command.PROMOTE, events);
          audit.collectGarbage(events, last ? 1 : events.keepLast, List.of("--keep-unpromoted"));
          audit.checkContent(events);
        });
    guarded(
        () -> {
          try {
            stream.step();
            stream.mergeAll();
            audit.collectGarbage(streamed, 1, List.of("--collect-mem-wal"));
            commands.require(Command.VERIFY, streamed);
            stream.scanAcross(() -> {});
          } finally {
            StreamedTable.killWriters();
          }
        });
    if (last) {
      Stream.of(documents, events, streamed)
          .forEach(table -> guarded(() -> audit.requireNoUnfinishedCleanup(table)));
    }
    tally.print(last ? "audited" : "audited\n" + tally.summary());
  }

  /** Whatever a step throws is a violation, such as the failure of a leased read. */
  private void guarded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | AssertionError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      tally.violation(trace.toString().strip());
    }
  }

  private static List<String> mustHappen() {
    return Stream.concat(
            Stream.of(Command.values()).map(command -> command.counted(Commands.SUCCEEDED)),
            Stream.of(
                Commands.KILLS,
                Readers.SPARED,
                Readers.SEARCHES,
                Operations.ROUTINE,
                Operations.FULL_SWEEPS,
                Operations.TAILS))
        .toList();
  }

  private String progress() {
    return "%d commits, %d leased reads, %d runs of which %d were killed, %d violations, %.2f cores"
        .formatted(
            tally.get(Writer.COMMITS),
            tally.get(Readers.READS),
            tally.get(Commands.RUNS),
            tally.get(Commands.KILLS),
            tally.violations().size(),
            pace.averageCores());
  }
}

package dev.squire.e2e.soak;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.e2e.soak.Commands.Outcome;
import dev.squire.e2e.soak.RowModel.Change;
import dev.squire.e2e.support.FaultProxy.Request;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import dev.squire.pin.KeptHold;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Each operation on a busy table: its arguments, and what must be true afterwards. */
final class Operations {
  /**
   * Leases protect all readers and writers, so no time has to. The exception is a file that is not
   * committed yet. It takes two cleanups that lie this far apart, and so a stall of twice as long.
   */
  static final String ORPHAN_AGE = "4m";

  static final String FULL_SWEEPS = "cleanups: runs that removed files, and listed data/";
  static final String ROUTINE = "cleanups: runs that removed files without listing data/";
  static final String TAILS = "cleanups: manifests of which only the tail was read";

  private static final Pattern LISTS_DATA = Pattern.compile("prefix=[^&]*(/|%2F)data(/|%2F)");
  private static final int UNEXPIRED_ROWS = 400;

  private final Commands commands;
  private final Readers readers;
  private final Random random;
  private final Tally tally;

  Operations(Commands commands, Readers readers, long seed, Tally tally) {
    this.commands = commands;
    this.readers = readers;
    this.random = new Random(seed);
    this.tally = tally;
  }

  /** The flags that say what stays. */
  static List<String> rules(int keepLast, String orphanAge) {
    return Squire.words(
        "--keep-within=0s", "--keep-last", keepLast, "--orphan-age", orphanAge, "--allow-unsafe");
  }

  void cleanUp(SoakTable table) {
    cleanUp(random.nextInt(4) == 0 ? Command.CLEANUP_WITH_UNDO_WINDOW : Command.CLEANUP, table);
  }

  private void cleanUp(Command command, SoakTable table) {
    // With a settle of over a minute, a later run deletes the files.
    String settle = List.of("0s", "1s", "3s", "61s").get(random.nextInt(4));
    List<String> promotion = table.appendOnly ? List.of("--keep-unpromoted") : List.of();
    List<String> times = List.of("--settle", settle, "--full-sweep-interval=2m");
    Outcome cleanup =
        commands.run(command, table, rules(table.keepLast, ORPHAN_AGE), times, promotion);
    cleanup.result().ifPresent(result -> countCleanup(result, cleanup.attempt()));
  }

  /** Its requests show which way it took. */
  private void countCleanup(JsonNode result, Attempt attempt) {
    long files = result.get("filesRemoved").asLong();
    tally.count("cleanups: versions removed", result.get("versionsRemoved").asLong());
    tally.count("cleanups: files removed", files);
    if (files > 0) {
      boolean listed =
          attempt.requests().anyMatch(each -> LISTS_DATA.matcher(each.target()).find());
      tally.count(listed ? FULL_SWEEPS : ROUTINE);
    }
    Map<String, Boolean> readFromStart =
        attempt
            .requests()
            .filter(each -> each.method().equals("GET") && each.target().endsWith(".manifest"))
            .collect(
                toMap(
                    Request::target,
                    each -> each.header("Range").startsWith("bytes=0-"),
                    Boolean::logicalOr));
    tally.count(TAILS, Collections.frequency(readFromStart.values(), false));
  }

  void undo(SoakTable table) {
    cleanUp(Command.CLEANUP_WITH_UNDO_WINDOW, table);
    Outcome undo =
        commands.run(Command.UNDO, table, random.nextBoolean() ? List.of("--all") : List.of());
    try {
      undo.result()
          .map(result -> result.at("/broughtBack/0/from"))
          .filter(JsonNode::isNumber)
          .ifPresent(version -> readers.check(table, version.asLong()));
    } finally {
      commands.release(table, undo.pins());
    }
  }

  void expireRows(SoakTable table) {
    int end = table.model.settledIds() - UNEXPIRED_ROWS;
    BitSet expired = new BitSet();
    IntStream.range(0, end).filter(id -> id % 10 != 0).forEach(expired::set);
    Change change = table.model.begin(RowModel.Kind.DELETE, expired);
    List<String> rule = List.of("--column=created", "--older-than=1d", "--max-percent=100");
    Outcome expiry = commands.run(Command.EXPIRE_ROWS, table, rule, "--filter", "id < " + end);
    table.model.end(change, expiry.result().isPresent(), table.head());
  }

  void erase(SoakTable table) {
    commands.run(
        Command.ERASE,
        table,
        List.of("--keep-within=5s", "--settle=1s", "--orphan-age", ORPHAN_AGE, "--allow-unsafe"));
  }

  void promote(SoakTable table) {
    readMetadata(table);
    int acknowledged = table.acknowledgedOffset.get();
    if (commands.run(Command.PROMOTE, table).result().isPresent()) {
      requireOffset(table, table.promotedOffset().orElse("0"), acknowledged);
    }
  }

  private void readMetadata(SoakTable table) {
    int acknowledged = table.acknowledgedOffset.get();
    commands
        .run(Disturbance.FAULTS, Command.METADATA, table)
        .result()
        .map(result -> result.get("metadata").path(SoakTable.OFFSET).asText("0"))
        .ifPresent(offset -> requireOffset(table, offset, acknowledged));
  }

  private void requireOffset(SoakTable table, String found, int acknowledged) {
    if (Integer.parseInt(found) < acknowledged) {
      tally.violation(
          "%s has the offset %s after a commit of %d.".formatted(table, found, acknowledged));
    }
  }

  /** The writers pause for two restores in three. The others race with them, and mostly lose. */
  void restore(SoakTable table) {
    Lock writers = random.nextInt(3) > 0 ? table.writing.writeLock() : table.writing.readLock();
    underLease(
        table,
        source -> {
          // This lease keeps the version that tells what has come of a restore that was cut off.
          Optional<KeptHold> later = table.leaseToWrite();
          writers.lock();
          table.restoring.lock();
          try {
            later.ifPresent(lease -> restore(table, source));
          } finally {
            table.restoring.unlock();
            writers.unlock();
            later.ifPresent(KeptHold::close);
          }
        });
  }

  private void restore(SoakTable table, long source) {
    long head = table.head();
    if (source == head) {
      return;
    }
    Outcome restore =
        commands.run(Command.RESTORE, table, "--version", source, "--expected-head", head);
    boolean committed = table.operationOf(head + 1).equals(Optional.of("Restore"));
    if (committed) {
      table.model.restored(head + 1, source);
      readers.check(table, head + 1);
    }
    if (committed != restore.result().isPresent() && !restore.attempt().wasCutOff()) {
      tally.violation("The restore of %s misreported version %d.".formatted(table, head + 1));
    }
  }

  /** The clone is read only once its own pin is all that keeps the source's files. */
  void makeClone(Command command, SoakTable table) {
    Place clone = table.place.sibling("clone-" + UUID.randomUUID() + ".lance");
    Optional<KeptHold> granted = table.leaseToRead(anyVersion(table));
    if (granted.isEmpty()) {
      return;
    }
    long version = granted.get().hold().manifest().number();
    Outcome cloned;
    try {
      cloned = commands.run(command, table, clone, "--version", version);
    } finally {
      granted.get().close();
    }
    try {
      if (cloned.result().isPresent()) {
        cleanUp(Command.CLEANUP, table);
        readers.check(table, version, clone);
      }
    } finally {
      commands.release(table, cloned.pins());
    }
  }

  /** Turns it on first, with an interval that never comes. */
  void disableAutoCleanup(SoakTable table) {
    table
        .leaseToWrite()
        .ifPresent(
            lease -> {
              try (lease) {
                Lance.NEWEST
                    .at(table.place)
                    .config(
                        Map.of(
                            "lance.auto_cleanup.interval", "1000000",
                            "lance.auto_cleanup.older_than", "1000days"));
              } catch (Lance.Failure e) {
                if (!Writer.isConflict(e)) {
                  throw e;
                }
              }
            });
    commands.run(Command.DISABLE_AUTO_CLEANUP, table);
  }

  void maintain(SoakTable table) {
    String policy =
        """
        apiVersion: squire.dev/v1alpha1
        kind: RetentionPolicy
        spec:
          compaction: {}
          indexing: {}
          promotion: {}
          cleanup: {keep: {within: 0s, last: %d}, settle: 1s, orphanAge: %s, allowUnsafe: true}
        """
            .formatted(table.keepLast, ORPHAN_AGE);
    try {
      Path file = Files.writeString(Tools.scratch("policy").resolve("policy.yaml"), policy);
      commands.run(Command.MAINTAIN, table, "--policy", file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The commands that change nothing. */
  void look(SoakTable table) {
    commands.run(Disturbance.FAULTS, Command.VERIFY, table);
    commands.run(Disturbance.FAULTS, Command.FILES, table, rules(table.keepLast, ORPHAN_AGE));
    commands.run(Disturbance.FAULTS, Command.VERSIONS, table);
    commands.run(Disturbance.FAULTS, Command.INSPECT, table);
    commands.run(Disturbance.NONE, Command.DOCTOR, table);
    String printVersion = "echo '{\"version\":' $SQUIRE_VERSION '}'";
    commands.run(Disturbance.FAULTS, Command.HOLD, table, "--", "sh", "-c", printVersion);
  }

  /** Squire would wait for up to 70 minutes for a version that a dead cleanup has announced. */
  private void underLease(SoakTable table, LongConsumer work) {
    long version = anyVersion(table);
    table
        .leaseToRead(version)
        .ifPresent(
            lease -> {
              try (lease) {
                work.accept(version);
              }
            });
  }

  private long anyVersion(SoakTable table) {
    List<Long> versions = table.versions();
    return versions.get(random.nextInt(versions.size()));
  }
}

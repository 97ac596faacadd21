package dev.squire.e2e.soak;

import dev.squire.e2e.support.StreamedTable;
import dev.squire.pin.KeptHold;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A table with a MemWAL, which is written, merged and scanned while cleanups collect it. */
final class MemWalStream {
  private static final int ROWS_IN_A_GENERATION = 2;

  private final SoakTable table;
  private final StreamedTable stream;
  private final Commands commands;
  private final Tally tally;
  private long lastId;
  private long merged;

  MemWalStream(SoakTable table, Commands commands, Tally tally) {
    this.table = table;
    this.stream = StreamedTable.create(table.place, /* indexed= */ false);
    this.commands = commands;
    this.tally = tally;
  }

  /** Each step has a new writer, which fences the last one's shard, and is killed at the end. */
  void step() {
    try {
      StreamedTable.Writer writer = stream.openWriter();
      writeGeneration(writer);
      scanAcross(
          () -> {
            mergeAll();
            CompletableFuture<Void> writing =
                CompletableFuture.runAsync(() -> writeGeneration(writer));
            List<String> rules = Operations.rules(table.keepLast, Operations.ORPHAN_AGE);
            commands.run(Command.CLEANUP_OF_MEM_WAL, table, rules, "--settle=1s");
            writing.join();
          });
    } finally {
      StreamedTable.killWriters();
    }
  }

  /** For a table that nothing else is at work on. Afterwards no generation is needed. */
  void mergeAll() {
    for (long generation : stream.listed()) {
      if (generation > merged) {
        stream.merge(generation);
        merged = generation;
      }
    }
  }

  /** A leased scan must find each row that was acknowledged before it began, and no other. */
  void scanAcross(Runnable meanwhile) {
    List<Long> acknowledged = LongStream.rangeClosed(0, lastId).boxed().toList();
    try (KeptHold lease = table.leaseToRead(table.head()).orElseThrow()) {
      Supplier<List<Long>> scan = stream.beginScan();
      meanwhile.run();
      List<Long> found = scan.get();
      if (!found.equals(acknowledged)) {
        tally.violation(
            "A scan of %s at %s found %s.".formatted(table, lease.hold().manifest().id(), found));
      }
      tally.count("readers: leased scans of a MemWAL");
    }
  }

  private void writeGeneration(StreamedTable.Writer writer) {
    for (int i = 0; i < ROWS_IN_A_GENERATION; i++) {
      writer.put(++lastId);
    }
  }
}

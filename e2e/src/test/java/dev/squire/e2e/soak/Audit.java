package dev.squire.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.Time;
import dev.squire.e2e.support.Squire;
import dev.squire.pin.ListedPin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The checks that can be exact only while nothing else is at work on a table. */
final class Audit {
  private final Commands commands;
  private final Readers readers;
  private final Tally tally;

  Audit(Commands commands, Readers readers, Tally tally) {
    this.commands = commands;
    this.readers = readers;
    this.tally = tally;
  }

  /** No file is missing, and the oldest and the newest version have the right rows. */
  void checkContent(SoakTable table) {
    assertThat(table.place.objects().keySet().stream().filter(Audit::isForeign).count())
        .as("foreign files in %s", table)
        .isEqualTo(SoakTable.FOREIGN_FILES);
    commands.require(Command.VERIFY_INDEXES, table);
    readers.check(table, table.versions().get(0));
    readers.check(table, table.head());
  }

  /** No pin is left but a dead command's. One that has lapsed stays for a cleanup to remove. */
  void releasePins(SoakTable table) {
    List<ListedPin> pins = table.pins();
    assertThat(pins)
        .as("pins on %s", table)
        .allMatch(listed -> table.abandonedPins.contains(listed.pin().id()));
    Instant now = Instant.now();
    commands.release(
        table, pins.stream().filter(pin -> pin.isLive(now)).map(ListedPin::pin).toList());
  }

  /** Only the next engine removes the manifest that a dead one has staged, once it is overtaken. */
  void removeStagedManifests(SoakTable table, Writer writer) {
    writer.append();
    commands.require(Command.COMPACT, table);
  }

  /** An erasure ends, and then no version has a row that the head lacks. */
  void erase(SoakTable table) {
    collectGarbage(table, table.keepLast, List.of());
    commands.require(Command.ERASE, table, Squire.AT_ONCE, "--orphan-age=0s");
    Scan head = readers.check(table, table.head());
    Scan oldest = readers.check(table, table.versions().get(0));
    assertThat(RowModel.without(oldest.ids(), head.ids()).stream())
        .as("deleted rows that %s still has after an erasure", table)
        .isEmpty();
  }

  /** Afterwards each file is needed, and no pin or tag is left. */
  void collectGarbage(SoakTable table, int keepLast, List<String> more) {
    List<String> rules = Squire.words(Operations.rules(keepLast, "0s"), more);
    // An orphan takes two cleanups. A third drops the notices and sweeps that dead runs have left.
    for (int i = 0; i < 3; i++) {
      Time.SYSTEM.sleep(Duration.ofSeconds(1)); // The store tells the time in whole seconds.
      Squire.run("cleanup", table.place, rules, "--settle=0s", "--end-undo-window").succeeded();
    }
    List<JsonNode> files =
        commands.require(Command.FILES, table, rules).get("files").valueStream().toList();
    // The manifests of a MemWAL's shard stay for a day, whatever the rules say.
    assertThat(files)
        .filteredOn(file -> !file.get("path").asText().matches(".*_mem_wal/[^/]*/manifest/.*"))
        .filteredOn(file -> !isForeign(file.get("path").asText()))
        .filteredOn(file -> !file.get("state").asText().matches("head|retained|metadata"))
        .as("garbage in %s", table)
        .isEmpty();
    assertThat(table.place.objects().keySet())
        .filteredOn(key -> key.matches("_squire/(pins/.*|undo/.*removed)|_refs/tags/.*"))
        .as("pins, tags and copies of manifests in %s", table)
        .isEmpty();
    tally.count("audits: tables found without garbage");
  }

  /**
   * A notice stands while a version that it names does, so this is for when only heads are left.
   */
  void requireNoUnfinishedCleanup(SoakTable table) {
    assertThat(table.place.objects().keySet())
        .filteredOn(key -> key.matches("_squire/(notices|sweeps)/.*"))
        .as("what cleanups of %s have left", table)
        .isEmpty();
  }

  private static boolean isForeign(String key) {
    return key.startsWith(SoakTable.FOREIGN_FILE);
  }
}

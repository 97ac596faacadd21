package dev.squire.cli;

import com.google.gson.JsonObject;
import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "pins", description = "List the pins on a table, or release some.")
final class PinsCommand extends ReportingCommand {
  @Option(
      names = "--release",
      paramLabel = "ID",
      description = "Remove this pin and its tag. A holder that is still alive takes a new one.")
  List<String> release = new ArrayList<>();

  @Override
  Outcome run(Table table, Progress progress) {
    table.versions(VersionId.MAIN);
    Pins pins = new Pins(table);
    Instant now = table.store().estimateTime();
    List<ListedPin> listed = new ArrayList<>(pins.list());
    List<ListedPin> released = release.stream().distinct().map(id -> find(listed, id)).toList();
    released.forEach(found -> pins.release(found.pin()));
    listed.removeAll(released);

    String tableId = new Ledger(table).tableId().orElse(null);
    Text text = Text.table("ID", "BRANCH", "VERSION", "OWNER", "HOLDER", "EXPIRES");
    List<JsonObject> entries = new ArrayList<>();
    for (ListedPin entry : listed) {
      Pin pin = entry.pin();
      Instant written = entry.object().modified();
      Instant expires = pin.ttl() == null || written == null ? null : written.plus(pin.ttl());
      boolean live = entry.isLive(tableId, now);
      text.row(
          pin.id(),
          pin.version().branch(),
          pin.version().number() + (pin.andLater() ? " and later" : ""),
          pin.owner(),
          pin.holder(),
          live ? Objects.toString(Text.seconds(expires), "when released") : "lapsed");
      entries.add(
          Json.object(
              "id", pin.id(),
              "branch", pin.version().branch(),
              "version", pin.version().number(),
              "andLater", pin.andLater(),
              "owner", pin.owner(),
              "holder", pin.holder(),
              "writtenAt", written,
              "expiresAt", expires,
              "live", live));
    }
    return new Outcome(
        Json.object(
            "uri",
            uri(),
            "pins",
            entries,
            "released",
            released.stream().map(p -> p.pin().id()).toList()),
        (released.isEmpty() ? "" : "Released " + Text.count(released.size(), "pin") + ". ")
            + "The table has "
            + Text.count(listed.size(), "pin")
            + ".",
        text.toString());
  }

  private ListedPin find(List<ListedPin> listed, String id) {
    return listed.stream()
        .filter(entry -> entry.pin().id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new SquireException(
                    "PinNotFound",
                    "%s has no pin '%s', so none was released. `squire pins` lists the ids."
                        .formatted(uri(), id)));
  }
}

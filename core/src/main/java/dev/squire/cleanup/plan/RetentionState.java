package dev.squire.cleanup.plan;

import static java.util.stream.Collectors.toSet;

import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Refs;
import dev.squire.lance.Table;
import dev.squire.lance.Tag;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import dev.squire.retention.Claim;
import dev.squire.store.BulkDeleter;
import dev.squire.store.StoredObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A table's history, and the pins and notices that others have put on it.
 *
 * @param tagsWithoutPin by the id of the pin
 * @param waiting the versions in the undo window, if there is a notice that might name one
 */
public record RetentionState(
    List<StoredObject> listedNotices,
    List<Notice> notices,
    History history,
    List<ListedPin> pins,
    Map<String, Tag> tagsWithoutPin,
    Set<VersionId> waiting) {

  public static RetentionState read(Table table, Instant now) {
    return read(table, now, List.of());
  }

  /**
   * Each order here lets a conclusion be drawn from an absence.
   *
   * @param known as for {@link Table#historyAround}
   */
  public static RetentionState read(Table table, Instant now, List<ManifestFile> known) {
    List<StoredObject> listed = Notice.list(new Ledger(table));
    List<Notice> notices = Notice.readStanding(table, listed, now);
    // After the notices: a version that one names and that is not listed here is really gone.
    History history = table.historyAround(known);
    // After the tags: a pin is written before its tag, so a tag without a pin here has lost it.
    Pins pins = new Pins(table);
    List<ListedPin> found = pins.list();
    Set<VersionId> waiting = notices.isEmpty() ? Set.of() : UndoWindow.read(table).versions();
    return new RetentionState(
        listed, notices, history, found, pins.tagsWithoutPin(history.refs(), found), waiting);
  }

  public List<Claim> claims(Instant now) {
    return ClaimCollector.of(history, pins, tagsWithoutPin.values(), now);
  }

  List<String> warnings() {
    return tagsWithoutPin.entrySet().stream()
        .map(
            tag ->
                "Tag %s has lost its pin, and keeps %s. If no reader or clone needs that, run 'squire pins' with --release %s."
                    .formatted(tag.getValue().name(), tag.getValue().version(), tag.getKey()))
        .toList();
  }

  /** The keys of lapsed pins, and of notices that no longer mean anything. */
  public List<String> staleKeys(Instant now) {
    List<String> keys = new ArrayList<>(spentNotices(now));
    lapsedPins(now).forEach(pin -> keys.add(pin.key()));
    return keys;
  }

  public void removeStaleKeys(Instant now, BulkDeleter deleter) {
    List<String> keys = spentNotices(now);
    for (List<Pin> batch : BulkDeleter.batches(lapsedPins(now))) {
      // A pin goes only after its tag, which would otherwise keep the version for good.
      deleter
          .deleteBatch(batch, pin -> Refs.pinTagKey(pin.id()))
          .forEach(pin -> keys.add(pin.key()));
    }
    deleter.deleteAll(keys);
  }

  private List<Pin> lapsedPins(Instant now) {
    return pins.stream().filter(listed -> !listed.isLive(now)).map(ListedPin::pin).toList();
  }

  private List<String> spentNotices(Instant now) {
    List<String> keys = new ArrayList<>();
    Set<VersionId> present = history.manifests().stream().map(ManifestFile::id).collect(toSet());
    for (StoredObject object : listedNotices) {
      if (object.hasAged(Notice.LIFETIME, now)) {
        keys.add(object.key());
      }
    }
    for (Notice notice : notices) {
      // A dead owner's delete may still land, so its notice stands while anything it names does,
      // or can be brought back.
      if (Collections.disjoint(present, notice.versions())
          && Collections.disjoint(waiting, notice.versions())) {
        keys.add(notice.object().key());
      }
    }
    return keys;
  }
}

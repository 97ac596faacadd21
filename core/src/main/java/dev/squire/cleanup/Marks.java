package dev.squire.cleanup;

import static java.util.stream.Collectors.toSet;

import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Refs;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pins;
import dev.squire.store.StoredObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A table's history, and the pins and notices that others have put on it. */
record Marks(
    List<StoredObject> listedNotices, List<Notice> notices, History history, List<ListedPin> pins) {

  /** Each order here lets {@link #litter} conclude something from an absence. */
  static Marks read(Table table, Instant now) {
    List<StoredObject> listed = Notice.list(new Ledger(table));
    List<Notice> notices = Notice.readStanding(table, listed, now);
    // After the notices: a version that one names and that is not listed here is really gone.
    History history = table.history();
    // After the tags: a pin is written before its tag, so a tag without a pin here is a stray.
    return new Marks(listed, notices, history, new Pins(table).list());
  }

  /** The keys of lapsed pins, stray pin tags, and notices that no longer mean anything. */
  List<String> litter(@Nullable String tableId, Instant now) {
    List<String> keys = new ArrayList<>();
    Set<String> strayTags = new TreeSet<>(history.refs().pinIds());
    for (ListedPin listed : pins) {
      if (listed.isLive(tableId, now)) {
        strayTags.remove(listed.pin().id());
      } else {
        keys.add(listed.object().key());
      }
    }
    strayTags.forEach(id -> keys.add(Refs.pinTagKey(id)));

    Set<VersionId> present = history.manifests().stream().map(ManifestFile::id).collect(toSet());
    for (StoredObject object : listedNotices) {
      if (object.hasAged(Notice.LIFETIME, now)) {
        keys.add(object.key());
      }
    }
    for (Notice notice : notices) {
      // A dead owner's delete may still land, so its notice stands while anything it names does.
      if ((tableId != null && !tableId.equals(notice.tableId()))
          || Collections.disjoint(present, notice.versions())) {
        keys.add(notice.object().key());
      }
    }
    return keys;
  }
}

package dev.squire.engine;

import dev.squire.RefusedException;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import java.time.Instant;
import java.util.List;

/**
 * In a table that has auto-cleanup on, our commit may start it, and the engine cannot be told to
 * skip it. It honours tags alone, and is known to take the files of branches and detached versions.
 */
final class AutoCleanupGuard {
  private AutoCleanupGuard() {}

  /**
   * @throws RefusedException if the table has anything that Lance's cleanup would not spare
   */
  static void check(Table table) {
    Instant now = table.store().estimateTime();
    List<ListedPin> pins = new Pins(table).list();
    History history = table.history();
    for (ManifestFile file : history.manifests()) {
      if (!file.root().isEmpty()) {
        throw endangered("the files of branch '" + file.id().branch() + "'");
      }
      if (file.kind() != ManifestFile.Kind.ATTACHED) {
        throw endangered("the files of " + file.key());
      }
    }
    for (ListedPin listed : pins) {
      Pin pin = listed.pin();
      if (listed.isLive(null, now) && !history.refs().pinIds().contains(pin.id())) {
        throw endangered(
            "%s, on which '%s' has a pin without a tag".formatted(pin.version(), pin.holder()));
      }
    }
  }

  private static RefusedException endangered(String what) {
    return new RefusedException(
        "AutoCleanupOn",
        "A commit may start Lance's auto-cleanup, which could remove %s. Remove lance.auto_cleanup.interval from the table's config."
            .formatted(what));
  }
}

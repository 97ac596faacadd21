package dev.squire.operator.table.observe;

import dev.squire.Digests;
import dev.squire.clone.ClonePins;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.QuarantinePin;
import java.util.List;
import java.util.Optional;

/**
 * A table at one moment. One is kept for every table, so it holds no manifest and no listing.
 *
 * @param pins a digest of all its pins
 * @param clonePins those for its shallow clones
 */
public record TableSnapshot(
    String location,
    VersionsDigest versions,
    HeadSummary head,
    String pins,
    boolean hasPins,
    List<Pin> clonePins,
    Optional<Pin> quarantine) {

  static TableSnapshot of(
      String location, VersionsDigest versions, HeadSummary head, List<ListedPin> pins) {
    List<String> keys = pins.stream().map(listed -> listed.object().key()).sorted().toList();
    return new TableSnapshot(
        location,
        versions,
        head,
        Digests.hex(keys.toString(), 16),
        !pins.isEmpty(),
        pins.stream()
            .map(ListedPin::pin)
            .filter(pin -> pin.owner().equals(ClonePins.OWNER))
            .toList(),
        QuarantinePin.find(pins));
  }
}

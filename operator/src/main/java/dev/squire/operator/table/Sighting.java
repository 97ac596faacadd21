package dev.squire.operator.table;

import dev.squire.clone.ClonePins;
import dev.squire.operator.kube.Names;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.upkeep.Quarantine;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table at one moment. One is kept for every table, so it holds no manifest and no listing.
 *
 * @param pins a digest of all its pins
 * @param clonePins a digest of those for its shallow clones
 */
record Sighting(
    String location,
    Fingerprint fingerprint,
    Head head,
    String pins,
    String clonePins,
    Optional<Pin> quarantine) {

  static Sighting of(String location, Fingerprint fingerprint, Head head, List<ListedPin> pins) {
    return new Sighting(
        location,
        fingerprint,
        head,
        digest(pins.stream()),
        digest(pins.stream().filter(listed -> listed.pin().owner().equals(ClonePins.OWNER))),
        Quarantine.find(pins));
  }

  private static String digest(Stream<ListedPin> pins) {
    return Names.digest(pins.map(listed -> listed.object().key()).sorted().toList().toString(), 16);
  }
}

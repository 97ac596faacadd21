package dev.squire.operator.lease.pins;

import static java.util.Comparator.comparingLong;

import dev.squire.pin.Pin;
import dev.squire.time.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Words for the pins that keep their versions though nobody is known to look after them. */
final class UnownedPinsMessage {
  private UnownedPinsMessage() {}

  /**
   * @param abandoned those of other LanceTables that have fallen silent
   * @param unwatched our own, of leases that may lie in a namespace that the operator does not
   *     watch
   */
  static Optional<String> of(List<Pin> abandoned, List<Pin> unwatched) {
    List<String> parts = new ArrayList<>();
    if (!abandoned.isEmpty()) {
      String owner = oldest(abandoned).owner();
      parts.add(
          "%s from another LanceTable that shows no sign of life, as after a rebuilt cluster or a copied table. If its readers and writers have ended, run 'squire pins URI --release-owner %s'. If it still runs elsewhere, this clears within %s."
              .formatted(
                  describe(abandoned.stream().filter(pin -> pin.owner().equals(owner)).toList()),
                  owner,
                  Durations.format(PinOwners.SILENCE)));
    }
    if (!unwatched.isEmpty()) {
      parts.add(
          "%s from a lease that may be in a namespace that the operator does not watch. Watch that namespace again, or if the reader has ended, run 'squire pins URI --release %s'."
              .formatted(describe(unwatched), oldest(unwatched).id()));
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", parts));
  }

  private static String describe(List<Pin> pins) {
    Pin oldest = oldest(pins);
    return "The pin on %s%s%s"
        .formatted(
            oldest.version(),
            oldest.andLater() ? " and all later ones" : "",
            pins.size() == 1 ? " is" : ", and %d more, are".formatted(pins.size() - 1));
  }

  private static Pin oldest(List<Pin> pins) {
    return pins.stream().min(comparingLong(pin -> pin.version().number())).orElseThrow();
  }
}

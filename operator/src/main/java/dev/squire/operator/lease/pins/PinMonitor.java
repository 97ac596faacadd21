package dev.squire.operator.lease.pins;

import static java.util.stream.Collectors.toMap;

import dev.squire.RefusedException;
import dev.squire.Time;
import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.operator.kube.Deadline;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import dev.squire.store.StoredObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks the pins of all of one table's leases with one listing, so that no lease needs requests of
 * its own. It only reads, and leaves a pin that seems amiss to its lease's reconciler.
 */
public final class PinMonitor {
  /** A table's listings may be late, or take turns with other requests. */
  private static final int INTERVALS_VALID = 3;

  /** With the manifest's ETag, this stands for all that {@link Pins#check} reads. */
  private record PinInputs(
      String tableId, VersionId version, String pinEtag, String identityEtag) {}

  /**
   * @param inPlace by the key of each pin that a lease names
   */
  private record Result(Deadline validUntil, Map<String, Boolean> inPlace) {}

  private final Duration usualValidity;
  private final Time time;

  /** The manifest's ETag for each pin that was last found in place. */
  private Map<PinInputs, String> verified = Map.of();

  private volatile Result last;

  public PinMonitor(Duration observeInterval, Time time) {
    this.usualValidity = validity(observeInterval);
    this.time = time;
    this.last = new Result(Deadline.after(Duration.ZERO, time), Map.of());
  }

  /** For how long a pin that was found in place counts as being there. */
  public static Duration validity(Duration observeInterval) {
    return observeInterval.multipliedBy(INTERVALS_VALID);
  }

  /**
   * Returns the leases whose pins seem amiss.
   *
   * @param interval how often the table is looked at for now
   */
  public List<ReaderLease> check(
      LanceTable table, PinListing listing, List<ReaderLease> leases, Duration interval) {
    Result result = new Result(Deadline.after(validity(interval), time), new HashMap<>());
    Map<String, String> etags =
        listing.objects().stream().collect(toMap(StoredObject::key, StoredObject::etag));
    Check check = new Check(listing, etags, verified, new HashMap<>());
    // A check that fails may have been told of a change, so it leaves nothing to compare with.
    verified = Map.of();
    List<ReaderLease> suspect = new ArrayList<>();
    for (ReaderLease lease : leases) {
      Pin pin = lease.getStatus().pin().flatMap(Pin::fromKey).orElse(null);
      if (pin != null && pin.owner().equals(table.getMetadata().getUid())) {
        boolean inPlace = check.isInPlace(pin);
        result.inPlace().put(pin.key(), inPlace);
        if (!inPlace) {
          suspect.add(lease);
        }
      }
    }
    verified = check.verified();
    last = result;
    return suspect;
  }

  /**
   * Takes back the longer validity of an idle table's last check.
   *
   * @return whether there was one, on which leases may be counting
   */
  public boolean shortenValidity() {
    Result result = last;
    if (result.validUntil().left().compareTo(usualValidity) <= 0) {
      return false;
    }
    last = new Result(Deadline.after(usualValidity, time), result.inPlace());
    return true;
  }

  /** Whether the last check found something amiss with this pin. */
  public boolean suspects(Pin pin) {
    return !last.inPlace().getOrDefault(pin.key(), true);
  }

  /** For how much longer the pin needs no check of its own. */
  public Duration verifiedFor(Pin pin) {
    Result result = last;
    return result.inPlace().getOrDefault(pin.key(), false)
        ? result.validUntil().left()
        : Duration.ZERO;
  }

  /** One check of a table. It asks the store only about what has changed. */
  private record Check(
      PinListing listing,
      Map<String, String> etags,
      Map<PinInputs, String> verifiedBefore,
      Map<PinInputs, String> verified) {

    boolean isInPlace(Pin pin) {
      String pinEtag = etags.get(pin.key());
      String identityEtag = etags.get(Ledger.IDENTITY);
      if (pinEtag == null || identityEtag == null) {
        return false;
      }
      PinInputs inputs = new PinInputs(pin.tableId(), pin.version(), pinEtag, identityEtag);
      if (!verified.containsKey(inputs)) {
        // The ETag comes before the check, so that a change between them shows next time.
        manifestEtag(inputs)
            .filter(etag -> etag.equals(verifiedBefore.get(inputs)) || isHeld(pin))
            .ifPresent(etag -> verified.put(inputs, etag));
      }
      return verified.containsKey(inputs);
    }

    private Optional<String> manifestEtag(PinInputs inputs) {
      VersionId version = inputs.version();
      if (listing.mainVersions().isEmpty()
          && version.branch().equals(VersionId.MAIN)
          && verifiedBefore.containsKey(inputs)) {
        return Optional.of(verifiedBefore.get(inputs));
      }
      return listing.mainVersions().orElse(List.of()).stream()
          .filter(file -> file.id().equals(version))
          .findFirst()
          .or(() -> listing.open().table().find(version))
          .map(file -> file.object().etag());
    }

    private boolean isHeld(Pin pin) {
      try {
        return listing.open().pins().check(pin) == Pins.Standing.HELD;
      } catch (RefusedException reportedByTheLease) {
        return false;
      }
    }
  }
}

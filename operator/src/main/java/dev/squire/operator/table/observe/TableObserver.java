package dev.squire.operator.table.observe;

import static java.util.Objects.requireNonNullElse;

import dev.squire.SquireException;
import dev.squire.Time;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.NoTableException;
import dev.squire.lance.VersionId;
import dev.squire.operation.TableHead;
import dev.squire.operator.kube.Deadline;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.lease.pins.PinListing;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.storage.OpenTable;
import dev.squire.operator.storage.TableConnection;
import dev.squire.store.ObjectStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one table's storage at the {@link ObservePace}, and at once when a run or an edit may
 * have changed it. It writes nothing. A look at an unchanged table costs two requests, however many
 * versions it has, and one if the table is idle and has no pins.
 */
public final class TableObserver {
  /** Gets each listing of {@code _squire/}, which spares the caller one of its own. */
  public interface PinListener {
    /**
     * @param untilNextLook about how long the table is then left alone, if it has pins
     */
    void accept(PinListing listing, Duration untilNextLook);
  }

  /** What calls for a new snapshot at once, when it changes. */
  private record Inputs(long generation, Optional<String> policy, Optional<Instant> lastRunEnd) {
    static Inputs of(RelatedResources related, Optional<Policy> policy) {
      return new Inputs(
          related.table().getMetadata().getGeneration(),
          policy.map(Policy::revision),
          related.runs().stream()
              .flatMap(run -> Stream.ofNullable(run.getStatus().completionTime()))
              .max(Comparator.naturalOrder()));
    }
  }

  /**
   * What the looks have found.
   *
   * @param changedAt when the versions last changed
   * @param steps how far it has come in its round of requests since then: an even step is for the
   *     first page of the versions, and an odd one for the pins or another page
   */
  private record Findings(TableSnapshot snapshot, Instant changedAt, int steps) {}

  /**
   * @param earliest when the next look is due if the table's use changes
   * @param routine when it is due otherwise
   */
  private record Observation(
      Inputs inputs, TableUse use, Findings found, Deadline earliest, Deadline routine) {
    Deadline next(TableUse current) {
      return use.equals(current) ? routine : earliest;
    }
  }

  private final ObservePace pace;
  private final Time time;
  private volatile @Nullable Observation last;

  public TableObserver(ObservePace pace, Time time) {
    this.pace = pace;
    this.time = time;
  }

  /**
   * @throws Problem if the table cannot be read
   */
  public TableSnapshot observe(
      RelatedResources related,
      Optional<Policy> policy,
      TableConnection connection,
      PinListener onListing) {
    Inputs inputs = Inputs.of(related, policy);
    TableUse use = TableUse.of(related);
    Observation before = last;
    if (before != null && before.inputs().equals(inputs) && !before.next(use).hasPassed()) {
      return before.found().snapshot();
    }
    LanceTable table = related.table();
    Observation now = null;
    try {
      OpenTable open = connection.openPaced(table);
      Optional<Observation> samePlace =
          Optional.ofNullable(before)
              .filter(old -> old.found().snapshot().location().equals(open.access().location()));
      Findings found =
          samePlace
              .filter(old -> old.inputs().equals(inputs) && headHolds(old))
              .flatMap(old -> confirm(old, use, open, onListing))
              .orElseGet(() -> read(inputs, policy, samePlace, open, onListing));
      Duration wait = waitAfter(found, use);
      if (found.steps() == 0 || (before != null && !before.use().equals(use))) {
        wait = pace.spread(wait, found.snapshot().location());
      }
      now =
          new Observation(
              inputs,
              use,
              found,
              Deadline.after(pace.interval(), time),
              Deadline.after(wait, time));
      return found.snapshot();
    } catch (SquireException e) {
      throw e instanceof NoTableException && table.getStatus().latestVersion() != null
          ? new Problem(
              ConditionReason.TABLE_NOT_FOUND,
              "The table at %s has been dropped or moved. Delete this LanceTable, or it takes up the next table that is made there."
                  .formatted(table.getSpec().uri()),
              e)
          : Problem.of(e);
    } finally {
      last = now;
    }
  }

  /** Empty if the last observation failed, or there has been none. */
  public Optional<TableSnapshot> latest() {
    return Optional.ofNullable(last).map(observation -> observation.found().snapshot());
  }

  /** Empty if the last observation failed, or there has been none. */
  public Optional<Duration> untilNext(RelatedResources related) {
    return Optional.ofNullable(last)
        .map(observation -> observation.next(TableUse.of(related)).left());
  }

  /** Whether the table was there at the last look, and is looked at less often than a busy one. */
  public boolean isIdle() {
    Observation observation = last;
    return observation != null && isIdle(observation.found(), observation.use());
  }

  private boolean isIdle(Findings found, TableUse use) {
    return waitAfter(found, use).compareTo(pace.interval()) > 0;
  }

  private Duration waitAfter(Findings found, TableUse use) {
    TableSnapshot snapshot = found.snapshot();
    // A clone's pin is placed again only once both ends have been looked at, and whoever releases
    // a quarantine waits for maintenance to go on.
    if (use.hasWorker()
        || !snapshot.clonePins().isEmpty()
        || !snapshot.head().cloneSources().isEmpty()
        || snapshot.quarantine().isPresent()) {
      return pace.interval();
    }
    Duration idleFor = since(found.changedAt());
    return hasPins(found, use) ? pace.withPins(idleFor) : pace.withoutPins(idleFor);
  }

  private static boolean hasPins(Findings found, TableUse use) {
    return found.snapshot().hasPins() || use.isLeased();
  }

  private boolean headHolds(Observation old) {
    return old.found().snapshot().head().holdsAt(time.now());
  }

  private Duration since(Instant then) {
    return Duration.between(then, time.now());
  }

  /** Empty if the versions have changed. */
  private Optional<Findings> confirm(
      Observation old, TableUse use, OpenTable open, PinListener onListing) {
    Findings found = old.found();
    TableSnapshot snapshot = found.snapshot();
    VersionsDigest versions = snapshot.versions();
    boolean useChanged = !old.use().equals(use);
    boolean oneStep = !useChanged && isIdle(found, use) && !hasPins(found, use);
    boolean even = found.steps() % 2 == 0;

    ObjectStore store = open.table().store();
    if ((even || !oneStep) && !versions.matches(store, 0)) {
      return Optional.empty();
    }
    if (!even || !oneStep) {
      OptionalInt deeper =
          useChanged ? OptionalInt.empty() : versions.deeperPart(found.steps() / 2);
      if (deeper.isEmpty()) {
        PinListing listing = PinListing.read(open, Optional.empty());
        onListing.accept(listing, pace.withPins(since(found.changedAt())));
        snapshot = TableSnapshot.of(snapshot.location(), versions, snapshot.head(), listing.pins());
      } else if (!versions.matches(store, deeper.getAsInt())) {
        return Optional.empty();
      }
    }
    return Optional.of(
        new Findings(snapshot, found.changedAt(), found.steps() + (oneStep ? 1 : 2)));
  }

  private Findings read(
      Inputs inputs,
      Optional<Policy> policy,
      Optional<Observation> before,
      OpenTable open,
      PinListener onListing) {
    List<ManifestFile> versions = open.table().versions(VersionId.MAIN);
    VersionsDigest digest = VersionsDigest.of(versions);
    Optional<Observation> same =
        before.filter(old -> old.found().snapshot().versions().equals(digest));
    Instant changedAt =
        before.isEmpty()
            ? lastWrite(versions)
            : same.map(old -> old.found().changedAt()).orElse(time.now());
    // Before the head, so that a table whose head cannot be read still has its pins looked after.
    PinListing listing = PinListing.read(open, Optional.of(versions));
    onListing.accept(listing, pace.withPins(since(changedAt)));
    HeadSummary head =
        same.filter(old -> old.inputs().policy().equals(inputs.policy()) && headHolds(old))
            .map(old -> old.found().snapshot().head())
            .orElseGet(
                () -> HeadSummary.of(TableHead.read(open.table(), versions), policy.orElse(null)));
    return new Findings(
        TableSnapshot.of(open.access().location(), digest, head, listing.pins()), changedAt, 0);
  }

  /**
   * So that a restart wakes no idle table for long. It is by the store's clock, and counts only
   * until a change has been seen.
   */
  private Instant lastWrite(List<ManifestFile> versions) {
    Instant now = time.now();
    return versions.stream()
        .map(file -> requireNonNullElse(file.object().modified(), now))
        .max(Comparator.naturalOrder())
        .filter(now::isAfter)
        .orElse(now);
  }
}

package dev.squire.engine;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.commit.CommitGuard;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.ledger.Ledger;
import dev.squire.pin.KeptHold;
import dev.squire.pin.ListedPin;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import dev.squire.store.S3Settings;
import dev.squire.upkeep.EngineLimits;
import dev.squire.upkeep.Quarantine;
import dev.squire.upkeep.Work;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/**
 * One kind of work on a table's main branch, with the checks that come before the engine sees it.
 *
 * @param holder the name on the pins that guard the work
 * @param tagPins whether they get a tag. Where auto-cleanup is on, they always do
 */
public record Committer(
    Table table,
    S3Settings settings,
    Work work,
    String holder,
    boolean tagPins,
    Progress progress) {
  /** How often work is planned before writers have won. */
  public static final int ATTEMPTS = 3;

  private static final String PIN_OWNER = "maintenance";
  private static final Duration PIN_TTL = Duration.ofMinutes(5);
  private static final Duration BRIDGE_TTL = Duration.ofMinutes(20);
  private static final VersionSelector HEAD = new VersionSelector.Head(VersionId.MAIN);

  /**
   * The newest version. It only reads, and does not load the engine.
   *
   * @throws RefusedException if the work may not be done on it
   */
  public Manifest head() {
    return checked(table.resolve(HEAD));
  }

  /** For reading only: nothing guards the version. */
  public Engine open(Manifest version) {
    return Engine.open(table.store().uri(), settings, version, work);
  }

  /** Pins the head. */
  public Session begin() {
    return begin(HEAD, head());
  }

  /** Pins the version that another process began with. */
  public Session resume(long version) {
    return begin(new VersionSelector.Exact(VersionId.onMain(version)), head());
  }

  /** Does the work in a new session, again if it meets a conflict. */
  public <T> T retrying(Function<Session, T> attempt) {
    for (int count = 1; ; count++) {
      try (Session session = begin()) {
        return attempt.apply(session);
      } catch (SquireException e) {
        if (!e.reason().equals(Engine.CONFLICT) || count == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Leaves a pin that outlives the session, until the next process has taken its own. */
  public void bridge(Session session) {
    new Pins(table).place(session.version().file(), pin(BRIDGE_TTL, session.version()));
  }

  public void releaseBridges() {
    Pins pins = new Pins(table);
    pins.list().stream()
        .map(ListedPin::pin)
        .filter(
            pin ->
                pin.owner().equals(PIN_OWNER)
                    && pin.holder().equals(holder)
                    && BRIDGE_TTL.equals(pin.ttl()))
        .forEach(pins::release);
  }

  Manifest checked(ManifestFile file) {
    Quarantine.check(table);
    Manifest manifest = table.read(file);
    EngineLimits.check(manifest, work);
    EngineLimits.address(table.store().uri(), work);
    if (!manifest.autoCleanup().isEmpty()) {
      AutoCleanupGuard.check(table);
    }
    return manifest;
  }

  private Session begin(VersionSelector selector, Manifest head) {
    CommitGuard.requireOwnCommits(table);
    releaseLapsedPins();
    KeptHold kept = KeptHold.take(table, selector, pin(PIN_TTL, head), progress);
    try {
      ManifestFile pinned = kept.hold().manifest();
      return new Session(
          this, kept, pinned.identity().equals(head.file().identity()) ? head : checked(pinned));
    } catch (RuntimeException e) {
      try (kept) {
        throw e;
      }
    }
  }

  /** A killed worker's tag makes Lance's own cleanup fail, and no cleanup of ours may be set up. */
  private void releaseLapsedPins() {
    Pins pins = new Pins(table);
    if (pins.list().stream().anyMatch(listed -> listed.pin().owner().equals(PIN_OWNER))) {
      Ledger ledger = new Ledger(table);
      String tableId = ledger.establish();
      Instant now = ledger.now(tableId);
      pins.list().stream()
          .filter(listed -> listed.pin().owner().equals(PIN_OWNER) && !listed.isLive(tableId, now))
          .forEach(listed -> pins.release(listed.pin()));
    }
  }

  // "And later": a hole above our version would hide a writer's delete from the commit, and the
  // deleted rows would come back.
  private PinRequest pin(Duration ttl, Manifest head) {
    return new PinRequest(PIN_OWNER, holder, true, ttl, tagPins || !head.autoCleanup().isEmpty());
  }
}

package dev.squire.pin;

import static java.util.Objects.requireNonNull;

import dev.squire.Internal;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.NoTableException;
import dev.squire.lance.Table;
import dev.squire.lance.VersionNotFoundException;
import dev.squire.lance.VersionSelector;
import dev.squire.time.Durations;
import dev.squire.time.Stopwatch;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A granted pin with a TTL, for a holder that has no cluster to vouch for it. Call {@link #renew}
 * every {@link #renewalInterval}, and rely on the version only while {@link #isSafe}.
 */
public final class Hold implements AutoCloseable {
  private static final int ATTEMPTS = 4;
  private static final Duration FIRST_POLL = Duration.ofMillis(100);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(5);

  /** One pin's life: once it has lapsed it is never safe again, whatever is written later. */
  private record Term(Pin pin, Grant.Granted grant, Stopwatch sinceWritten) {}

  private final Table table;
  private final Pins pins;
  private final PinRequest request;
  private final Duration ttl;
  private volatile @Nullable Term term;
  private volatile boolean broken;

  private Hold(Table table, PinRequest request) {
    this.table = table;
    this.pins = new Pins(table);
    this.request = request;
    this.ttl = requireNonNull(request.ttl(), "a hold needs a TTL");
  }

  /**
   * Takes a pin, waiting for as long as a cleanup may still spare the version.
   *
   * @param waiting is told why there is a wait
   * @throws VersionNotFoundException if the version is gone, or not there yet
   */
  public static Hold take(
      Table table, VersionSelector selector, PinRequest request, Consumer<String> waiting) {
    Hold hold = new Hold(table, request);
    hold.term = hold.acquire(selector, waiting);
    return hold;
  }

  public ManifestFile manifest() {
    return current().grant().manifest();
  }

  /** The id of the table that holds the pin. */
  @Internal
  public String tableId() {
    return current().pin().tableId();
  }

  public Duration renewalInterval() {
    return ttl.dividedBy(4);
  }

  boolean isDueForRenewal() {
    return current().sinceWritten().hasReached(renewalInterval());
  }

  /** False from a quarter of the TTL before others may call the pin dead. It sends no request. */
  public boolean isSafe() {
    return !broken && !hasLapsed(current().sinceWritten());
  }

  /**
   * Renews the pin. If it has lapsed or gone, takes a new one on the same version.
   *
   * @throws VersionNotFoundException if the version has been lost; that is final
   */
  public synchronized void renew() {
    Term old = current();
    if (isSafe()) {
      Stopwatch next = new Stopwatch(table.environment().time());
      // A write that ends late may have landed after a cleanup passed over the pin.
      if (pins.renew(old.pin()) && isSafe()) {
        term = new Term(old.pin(), old.grant(), next);
        return;
      }
    }
    broken = true;
    Term fresh;
    try {
      fresh = acquire(new VersionSelector.Exact(old.pin().version()), message -> {});
    } catch (NoTableException e) {
      throw new VersionNotFoundException(e.getMessage());
    }
    if (!Objects.equals(fresh.grant().commitTime(), old.grant().commitTime())) {
      pins.release(fresh.pin());
      throw new VersionNotFoundException(
          "The table was made again, and %s is now another.".formatted(old.pin().version()));
    }
    term = fresh;
    broken = false;
    pins.release(old.pin());
  }

  /**
   * Asks the store whether all that the pin covers is still there, as is due just before a commit.
   *
   * @throws RefusedException if not
   */
  public synchronized void verify() {
    // A renewal that is not due yet would prove nothing that the grant does not.
    if (!isDueForRenewal() && pins.confirm(current().pin()) instanceof Grant.Granted && isSafe()) {
      return;
    }
    renew();
    Grant grant = pins.confirm(current().pin());
    if (grant instanceof Grant.Gone || grant instanceof Grant.Unpinned || !isSafe()) {
      throw new RefusedException(
          "PinLost",
          "The pin on %s no longer holds, or another cleanup has removed a version that it covers. Run again."
              .formatted(manifest().id()));
    }
  }

  @Override
  public void close() {
    broken = true;
    pins.release(current().pin());
  }

  private Term acquire(VersionSelector selector, Consumer<String> waiting) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      ManifestFile version = table.resolve(selector);
      try {
        Optional<Term> granted = tryOnce(version, waiting);
        if (granted.isPresent()) {
          return granted.get();
        }
      } catch (VersionNotFoundException e) {
        // The head may be superseded and removed before our pin lands. Then there is a newer one.
        if (!(selector instanceof VersionSelector.Head)) {
          throw e;
        }
      }
    }
    throw new SquireException(
        "PinNotGranted",
        "%d pins in a row lapsed or went before they were granted. The store may be too slow for a TTL of %s; try a longer one."
            .formatted(ATTEMPTS, Durations.format(ttl)));
  }

  /** Empty if the pin lapsed or went before it was granted. */
  private Optional<Term> tryOnce(ManifestFile version, Consumer<String> waiting) {
    Stopwatch sinceWritten = new Stopwatch(table.environment().time());
    Pin pin = pins.place(version, request);
    try {
      Grant grant = pins.confirm(pin);
      Duration poll = FIRST_POLL;
      while (grant instanceof Grant.Pending pending && !hasLapsed(sinceWritten)) {
        waiting.accept(pending.message());
        table.environment().time().sleep(poll);
        poll = Collections.min(List.of(poll.multipliedBy(2), renewalInterval(), SLOWEST_POLL));
        if (sinceWritten.hasReached(renewalInterval())) {
          Stopwatch next = new Stopwatch(table.environment().time());
          sinceWritten = pins.renew(pin) && !hasLapsed(sinceWritten) ? next : sinceWritten;
        }
        grant = pins.confirm(pin);
      }
      if (grant instanceof Grant.Gone gone) {
        throw new VersionNotFoundException(gone.message());
      }
      if (grant instanceof Grant.Granted granted && !hasLapsed(sinceWritten)) {
        return Optional.of(new Term(pin, granted, sinceWritten));
      }
    } catch (RuntimeException e) {
      pins.releaseAfter(e, pin);
      throw e;
    }
    pins.release(pin);
    return Optional.empty();
  }

  private boolean hasLapsed(Stopwatch sinceWritten) {
    return sinceWritten.hasReached(ttl.minus(renewalInterval()));
  }

  private Term current() {
    return requireNonNull(term);
  }
}

package dev.squire.ledger;

import dev.squire.SquireException;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.time.Stopwatch;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** A notice in its owner's hands. */
public final class Announcement {
  /** Early, to leave most of the notice's life to the look at the claims, which may be slow. */
  private static final Duration RENEWAL_AGE = Duration.ofMinutes(1);

  private final Table table;
  private final Ledger ledger;
  private final String tableId;
  private final String key;
  private Stopwatch sinceWritten;

  /** Sends no request. */
  public Announcement(Table table, String tableId, String runId) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.tableId = tableId;
    this.key = Notice.key(runId);
    this.sinceWritten = new Stopwatch(table.environment().time());
  }

  /** Writes the notice. After the first time, {@code manifests} may only get fewer. */
  public void write(Collection<ManifestFile> manifests) {
    ledger.requireSameTable(tableId);
    // Started before the write, since others count from a time that may be as early as this.
    Stopwatch next = new Stopwatch(table.environment().time());
    ledger.write(key, tableId, json -> Notice.encode(manifests, json));
    // After a lapse someone may be about to remove the notice, so rewriting it does not revive it.
    requireInTime();
    sinceWritten = next;
  }

  public boolean isDueForRenewal() {
    return sinceWritten.hasReached(RENEWAL_AGE);
  }

  /**
   * To be called last before each delete.
   *
   * @return false if the notice is gone: the table was dropped, or others finished its work
   */
  public boolean stands() {
    boolean present = table.store().stat(key).isPresent();
    requireInTime();
    return present;
  }

  public void withdraw() {
    table.store().delete(List.of(key));
  }

  private void requireInTime() {
    if (sinceWritten.hasReached(Notice.OWNER_LIMIT)) {
      throw new SquireException(
          "NoticeLapsed",
          "One step of the cleanup took over ten minutes, so readers may no longer heed its notice. It has stopped, and the next run goes on. If this repeats, raise maxRequestsPerSecond.");
    }
  }
}

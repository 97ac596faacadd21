package dev.squire.ledger;

import dev.squire.SquireException;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.time.Stopwatch;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cleanup's notices in its own hands.
 *
 * <p>The run's notice names all that is to go, and binds readers only for {@link Notice#RUN_TTL}
 * after each write. No delete is sent on its strength. A batch's notice names what is deleted at
 * once, and binds them for as long as those requests may be under way.
 */
public final class NoticeWriter {
  /** Early, to leave most of {@link #HANDOVER_LIMIT} to the look at the claims. */
  private static final Duration RENEWAL_AGE = Duration.ofSeconds(20);

  /** Well within {@link Notice#RUN_TTL}, which readers count on another clock. */
  private static final Duration HANDOVER_LIMIT = Duration.ofMinutes(1);

  private record Batch(String key, Stopwatch sinceWritten) {}

  private final Table table;
  private final Ledger ledger;
  private final String tableId;
  private final String runId;
  private Stopwatch sinceWritten;
  private int batches;
  private @Nullable Batch batch;

  /** Sends no request. */
  public NoticeWriter(Table table, String tableId, String runId) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.tableId = tableId;
    this.runId = runId;
    this.sinceWritten = new Stopwatch(table.environment().time());
  }

  /** Writes the run's notice. After the first time, {@code manifests} may only get fewer. */
  public void write(Collection<ManifestFile> manifests) {
    ledger.requireSameTable(tableId);
    // Started before the write, since others count from a time that may be as early as this.
    Stopwatch next = new Stopwatch(table.environment().time());
    ledger.write(
        Notice.key(runId), tableId, json -> Notice.encode(manifests, Notice.RUN_TTL, json));
    // After a lapse someone may be about to remove the notice, so rewriting it does not revive it.
    requireInTime();
    sinceWritten = next;
  }

  public boolean isDueForRenewal() {
    return sinceWritten.hasReached(RENEWAL_AGE);
  }

  /**
   * Writes the notice of a batch, under a new key, which no delayed write of another can replace.
   *
   * @return false if it came too late: a reader may have been granted a pin since the last look
   */
  public boolean writeBatch(Collection<ManifestFile> manifests) {
    ledger.requireSameTable(tableId);
    batch =
        new Batch(Notice.key(runId + "." + ++batches), new Stopwatch(table.environment().time()));
    ledger.write(batch.key(), tableId, json -> Notice.encode(manifests, Notice.LIFETIME, json));
    return !sinceWritten.hasReached(HANDOVER_LIMIT);
  }

  /**
   * To be called last before each delete.
   *
   * @return false if the notice is gone: the table was dropped, or others finished its work
   */
  public boolean stands() {
    boolean present = table.store().stat(Notice.key(runId)).isPresent();
    requireInTime();
    return present;
  }

  /** Leaves the batch's notice to lapse, because its delete may yet land. */
  public void abandonBatch() {
    batch = null;
  }

  public void withdrawBatch() {
    batchKey().ifPresent(key -> table.store().delete(List.of(key)));
    batch = null;
  }

  /** Withdraws the run's notice, and the batch's. */
  public void withdraw() {
    table.store().delete(Stream.concat(Stream.of(Notice.key(runId)), batchKey().stream()).toList());
  }

  private Optional<String> batchKey() {
    return Optional.ofNullable(batch).map(Batch::key);
  }

  private void requireInTime() {
    if (sinceWritten.hasReached(Notice.OWNER_LIMIT)
        || (batch != null && batch.sinceWritten().hasReached(Notice.OWNER_LIMIT))) {
      throw new SquireException(
          "NoticeLapsed",
          "One step of the cleanup took over ten minutes, so readers may no longer heed its notice. It has stopped, and the next run goes on. If this repeats, raise maxRequestsPerSecond.");
    }
  }
}

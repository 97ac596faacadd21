package dev.squire.cleanup.plan;

import dev.squire.lance.Table;
import dev.squire.ledger.Ledger;
import dev.squire.store.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** What a cleanup does to the {@link FullSweepRecord} once its work is done. */
public final class FullSweepRecordUpdate {
  /** Takes the table and its id. */
  private final BiConsumer<Table, String> request;

  private FullSweepRecordUpdate(BiConsumer<Table, String> request) {
    this.request = request;
  }

  /** Empty if the table is too small for a record, and has none. */
  public static Optional<FullSweepRecordUpdate> afterFullSweep(
      CleanupPlan plan, RoutineLimits limits) {
    if (FullSweepRecord.isWanted(plan, limits)) {
      return Optional.of(
          new FullSweepRecordUpdate(
              (table, id) ->
                  FullSweepRecord.of(plan, new Ledger(table).now(id), limits).store(table, id)));
    }
    return FullSweepRecord.isListed(plan.inputs())
        ? Optional.of(
            new FullSweepRecordUpdate(
                (table, id) -> table.store().delete(List.of(FullSweepRecord.KEY))))
        : Optional.empty();
  }

  static FullSweepRecordUpdate storing(FullSweepRecord record) {
    return new FullSweepRecordUpdate(record::store);
  }

  /** Returns a warning if the store turns it down, which must not fail a finished cleanup. */
  public Optional<String> apply(Table table, String tableId) {
    try {
      request.accept(table, tableId);
      return Optional.empty();
    } catch (StoreException e) {
      return Optional.of(
          "The record of the last full sweep was not updated, so the next run may take longer. "
              + e.getMessage());
    }
  }
}

package dev.squire.operator.database;

import dev.squire.SquireException;
import dev.squire.api.Api;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.discovery.TableSources;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.Problem;
import dev.squire.store.ObjectStore;
import java.util.Objects;
import java.util.Optional;

/**
 * The database that keeps a LanceTable, as the API server has it. An edit of a database reaches its
 * LanceTables late, and one of a policy applies at once, so a run asks the database itself.
 */
public final class KeepingDatabase {
  private final LanceDatabase database;
  private final LanceTable table;

  private KeepingDatabase(LanceDatabase database, LanceTable table) {
    this.database = database;
    this.table = table;
  }

  /** Empty for a person's LanceTable, and for one that its database has left behind. */
  public static Optional<KeepingDatabase> read(LanceTable table, ApiServer api) {
    return Optional.ofNullable(table.getMetadata().getLabels().get(Api.DATABASE_LABEL))
        .filter(name -> !name.isEmpty())
        .flatMap(name -> api.get(LanceDatabase.class, table.getMetadata().getNamespace(), name))
        .filter(database -> KeptTables.belongsTo(database, table))
        .map(database -> new KeepingDatabase(database, table));
  }

  public boolean isSuspended() {
    return database.getSpec().suspend();
  }

  /**
   * @throws Problem unless the database's rules give the table the policy that it has
   */
  public void requireSamePolicy() {
    TableRules rules = rules();
    String name = KeptTables.tableName(table);
    if (!Objects.equals(
        table.getSpec().policyRef(), rules.includes(name) ? rules.policyOf(name) : null)) {
      throw new Problem(
          ConditionReason.QUEUED,
          "Waiting for LanceDatabase %s to set the LanceTable's spec.policyRef by its rules."
              .formatted(database.getMetadata().getName()));
    }
  }

  /**
   * The database reads an idle table's directory only once a day, so a run looks for itself.
   *
   * @throws Problem if the table is no longer one of the database's
   */
  public void requireRegistered(ObjectStore store) {
    try {
      if (database.getSpec().catalog() == null && TableSources.isDeregistered(store)) {
        throw new Problem(
            ConditionReason.TABLE_NOT_READY,
            "The table has been deregistered, so LanceDatabase %s no longer maintains it. Register it again, or write a LanceTable for it."
                .formatted(database.getMetadata().getName()));
      }
    } catch (SquireException e) {
      throw Problem.of(e);
    }
  }

  private TableRules rules() {
    try {
      return new TableRules(database.getSpec());
    } catch (Problem e) {
      throw new Problem(
          ConditionReason.TABLE_NOT_READY,
          "The table's policy is unknown until LanceDatabase %s is corrected. %s"
              .formatted(database.getMetadata().getName(), e.getMessage()),
          e);
    }
  }
}

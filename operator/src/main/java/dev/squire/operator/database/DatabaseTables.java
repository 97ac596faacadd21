package dev.squire.operator.database;

import static java.util.Objects.requireNonNull;

import dev.squire.SquireException;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceDatabaseSpec;
import dev.squire.api.LanceTable;
import dev.squire.discovery.FoundTable;
import dev.squire.discovery.TableSource;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.ResourceNames;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.storage.TableOpener;
import jakarta.inject.Singleton;
import java.util.List;

/** Finds a LanceTable by the names of a database and of a table in it. */
@Singleton
public final class DatabaseTables {
  private final DatabaseSource source;
  private final Watches watches;
  private final ApiServer api;

  public DatabaseTables(DatabaseSource source, Watches watches, ApiServer api) {
    this.source = source;
    this.watches = watches;
    this.api = api;
  }

  /** Where the requests for a database go, so that one place that hangs holds up no other. */
  public static String bucket(LanceDatabase database) {
    LanceDatabaseSpec spec = database.getSpec();
    String where = spec.catalog() == null ? requireNonNull(spec.uri()) : spec.catalog().endpoint();
    return TableOpener.guessBucket(database.getMetadata().getNamespace(), spec.storage(), where);
  }

  /** Whether a namespace's ReaderLeases may name the database. It sends no request. */
  public static boolean admits(LanceDatabase database, String namespace) {
    return namespace.equals(database.getMetadata().getNamespace())
        || LeaseNamespaces.known(database).contains(namespace);
  }

  /**
   * The LanceTable that stands for a table, in the database's namespace: the one that the database
   * keeps, or a person's. If there is none, it is made at once, also in a suspended database, whose
   * leases go on.
   *
   * @throws Problem if there is no such table, the database leaves it out, or its LanceTable cannot
   *     be had for now
   */
  public LanceTable resolve(LanceDatabase database, String name) {
    String shown = "LanceDatabase " + ResourceNames.of(database);
    if (database.isMarkedForDeletion()) {
      throw new Problem(ConditionReason.DELETING, shown + " is being deleted.");
    }
    TableRules rules = new TableRules(database.getSpec());
    if (!rules.includes(name)) {
      throw new Problem(
          ConditionReason.NOT_ALLOWED,
          "%s leaves the table '%s' out. Change its spec.include or spec.exclude."
              .formatted(shown, name));
    }
    LanceTable table = lookUp(database, rules, name);
    if (table.isMarkedForDeletion()) {
      throw new Problem(
          ConditionReason.DELETING,
          "LanceTable %s is being deleted. %s makes it anew once its leases have ended."
              .formatted(ResourceNames.of(table), shown));
    }
    return table;
  }

  /** The source is always asked, since it may have given the name to a table in another place. */
  private LanceTable lookUp(LanceDatabase database, TableRules rules, String name) {
    TableListing.Located table = TableListing.Located.of(database, find(database, name), source);
    TableKeeper keeper = new TableKeeper(database, LeaseNamespaces.known(database), api);
    List<LanceTable> others = new CachedTables(database, watches).others(table);
    return Membership.standingFor(keeper.read(table.found()), others)
        .or(
            () -> {
              keeper.create(table, rules.policyOf(name));
              return keeper.read(table.found());
            })
        .orElseThrow(
            () ->
                new Problem(
                    ConditionReason.DELETING, "The table's LanceTable has just been deleted."));
  }

  private FoundTable find(LanceDatabase database, String name) {
    try {
      TableSource opened = source.open(database);
      return new CachedTables(database, watches)
          .earlierPlace(name)
          .map(opened::findAgain)
          .orElseGet(() -> opened.find(name))
          .orElseThrow(
              () ->
                  new Problem(
                      ConditionReason.TABLE_NOT_FOUND,
                      "LanceDatabase %s has no table '%s'. Give its name as LanceDB does: with its capitals, without .lance, and with '/' after each namespace."
                          .formatted(ResourceNames.of(database), name)));
    } catch (SquireException e) {
      throw Problem.of(e);
    }
  }
}

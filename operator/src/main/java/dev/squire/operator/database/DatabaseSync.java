package dev.squire.operator.database;

import dev.squire.SquireException;
import dev.squire.Time;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.api.LocalRef;
import dev.squire.discovery.FoundTable;
import dev.squire.lance.Table;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.ResourceNames;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.table.state.TableStates;
import dev.squire.store.TableUri;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Lists a database's tables, and brings its LanceTables in line with them. */
@Singleton
public final class DatabaseSync {
  private static final Logger LOG = Logger.getLogger(DatabaseSync.class);

  /**
   * @param rules null if the spec's globs are malformed
   * @param problem what keeps the database from being Ready
   * @param failures by the table's name: why its LanceTable could not be written
   */
  record Result(
      TableListing listing,
      @Nullable TableRules rules,
      List<String> leaseNamespaces,
      @Nullable Problem problem,
      Map<String, Problem> failures) {

    Membership membership(CachedTables cached) {
      return Membership.of(
          listing, name -> rules == null || rules.includes(name), cached.own(), cached::others);
    }
  }

  private final DatabaseSource source;
  private final TableStates states;
  private final Watches watches;
  private final ApiServer api;
  private final Time time;

  public DatabaseSync(
      DatabaseSource source, TableStates states, Watches watches, ApiServer api, Time time) {
    this.source = source;
    this.states = states;
    this.watches = watches;
    this.api = api;
    this.time = time;
  }

  /**
   * No problem of one part holds up another: a suspension must arrive during an outage.
   *
   * @param readsAll whether to read the directories of idle and excluded tables too
   */
  Result run(LanceDatabase database, TableListing before, boolean readsAll) {
    CachedTables cached = new CachedTables(database, watches);
    Problem problem = null;
    List<String> namespaces = LeaseNamespaces.known(database);
    try {
      namespaces = LeaseNamespaces.resolve(database, api);
    } catch (Problem e) {
      problem = e;
    }
    TableKeeper keeper = new TableKeeper(database, namespaces, api);
    TableRules rules;
    try {
      rules = new TableRules(database.getSpec());
    } catch (Problem e) {
      Map<String, Problem> failures = new TreeMap<>();
      for (LanceTable table : cached.own().values()) {
        LocalRef unchanged = table.getSpec().policyRef();
        attempt(KeptTables.tableName(table), failures, () -> keeper.update(table, null, unchanged));
      }
      return new Result(TableListing.NONE, null, namespaces, e, failures);
    }
    if (database.getStatus().observedGeneration() != database.getMetadata().getGeneration()) {
      // A listing can take minutes, and an edit may be meant to stop a cleanup.
      apply(before.outdated(before.problem()), rules, keeper, cached);
    }
    Predicate<TableListing.Located> trusted =
        table ->
            !readsAll
                && (!rules.includes(table.found().name()) || cached.needsNoReading(table, states));
    TableListing listing =
        before.next(database, source, cached.own().keySet(), trusted, time.now());
    return new Result(
        listing,
        rules,
        namespaces,
        listing.problem() == null ? problem : listing.problem(),
        apply(listing, rules, keeper, cached));
  }

  /** Returns the failures, by the table's name. */
  private Map<String, Problem> apply(
      TableListing listing, TableRules rules, TableKeeper keeper, CachedTables cached) {
    Map<String, Problem> failures = new TreeMap<>();
    Membership members = Membership.of(listing, rules::includes, cached.own(), cached::others);
    for (LanceTable table : members.kept().values()) {
      String name = KeptTables.tableName(table);
      attempt(
          name, failures, () -> keeper.update(table, listing.found(name), rules.policyOf(name)));
    }
    for (Map.Entry<String, LanceTable> other : members.elsewhere().entrySet()) {
      String name = other.getKey();
      attempt(name, failures, () -> requireNoBypass(listing.found(name), other.getValue()));
    }
    for (LanceTable table : members.leaving()) {
      attempt(KeptTables.tableName(table), failures, () -> retire(table, keeper, listing, cached));
    }
    if (!keeper.database().getSpec().suspend() && listing.isCurrent()) {
      for (TableListing.Located table : members.missing().values()) {
        String name = table.found().name();
        attempt(name, failures, () -> keeper.create(table, rules.policyOf(name)));
      }
    }
    return failures;
  }

  /** A person's LanceTable is not the database's to change, so the person is told. */
  private static void requireNoBypass(@Nullable FoundTable found, LanceTable table) {
    if (found != null && found.managedVersioning() && !table.getSpec().managedVersioning()) {
      throw new Problem(
          ConditionReason.EXTERNAL_MANIFEST_STORE,
          "The catalog manages this table's commits, and runs on LanceTable %s would bypass it. Give that one managedVersioning: true and no policyRef, or delete it."
              .formatted(ResourceNames.of(table)));
    }
  }

  /**
   * One that has to wait loses its policy, so that no further run starts on it. It is not deleted
   * to wait on its finalizer, since its table may come back, and a deletion cannot be called off. A
   * suspended one waits too: its table may be away for a restore, and a new one would maintain it.
   */
  private void retire(
      LanceTable table, TableKeeper keeper, TableListing listing, CachedTables cached) {
    boolean isFree =
        listing.isCurrent()
            && !keeper.database().getSpec().suspend()
            && !table.getSpec().suspend()
            && !cached.isInUse(table);
    if (isFree && listing.dropped().contains(KeptTables.tableName(table))) {
      removeRemains(keeper.database(), table);
    }
    if (isFree && listing.allowsRemoval() && !cached.keepsTableInNamespace(table)) {
      keeper.delete(table);
    } else {
      keeper.update(table, null, null);
    }
  }

  private void removeRemains(LanceDatabase database, LanceTable table) {
    try (Table dropped = source.openTable(database, TableUri.parse(table.getSpec().uri()))) {
      DroppedTableRemains.remove(dropped.store());
    } catch (SquireException | Problem e) {
      // They protect nothing, and the database may be open to reading only.
      LOG.warnf(
          "Could not clear _squire/ of the dropped table %s: %s",
          table.getSpec().uri(), e.getMessage());
    }
  }

  private static void attempt(String table, Map<String, Problem> failures, Runnable write) {
    try {
      write.run();
    } catch (Problem e) {
      failures.put(table, e);
    }
  }
}

package dev.squire.operator.database;

import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.discovery.FoundTable;
import dev.squire.operator.kube.ResourceNames;
import dev.squire.operator.kube.SharedWatch;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.table.observe.DuplicateTables;
import dev.squire.operator.table.observe.RelatedResources;
import dev.squire.operator.table.state.TableStates;
import dev.squire.store.TableUri;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cached LanceTables around one database. Each method gives what the cache has just then. */
record CachedTables(LanceDatabase database, Watches watches) {
  /** Those that it keeps, by their tables' names. */
  Map<String, LanceTable> own() {
    return watches.tablesLabelled(database).stream()
        .filter(table -> KeptTables.belongsTo(database, table))
        .collect(Collectors.toMap(KeptTables::tableName, table -> table));
  }

  /** Where the table of this name was when its LanceTable was made. */
  Optional<FoundTable> earlierPlace(String name) {
    ResourceID id =
        new ResourceID(
            KeptTables.resourceName(database, name), database.getMetadata().getNamespace());
    return watches
        .of(LanceTable.class)
        .get(id)
        .filter(
            table -> KeptTables.belongsTo(database, table) && table.getStatus().location() != null)
        .map(table -> new FoundTable(name, TableUri.parse(table.getSpec().uri()), false));
  }

  /**
   * Those for a table that it does not keep, in its own namespace. One elsewhere stands for
   * nothing: to name a table is no proof of access to it, nor to that LanceTable's status.
   */
  List<LanceTable> others(TableListing.Located table) {
    return table.location() == null
        ? List.of()
        : inNamespace(table.location(), table.found().uri().toString())
            .filter(other -> !KeptTables.belongsTo(database, other))
            .toList();
  }

  /** Whether its successor would lose the table to another namespace, if this one went. */
  boolean keepsTableInNamespace(LanceTable table) {
    String location = table.getStatus().location();
    if (location == null) {
      return false;
    }
    String uri = DuplicateTables.uriKey(table);
    List<LanceTable> successors =
        inNamespace(location, uri).filter(other -> !ResourceNames.isSame(other, table)).toList();
    return !successors.isEmpty()
        && at(location, uri)
            .filter(other -> !DuplicateTables.inOneNamespace(other, table))
            .anyMatch(rival -> DuplicateTables.holdsOff(table, successors, rival));
  }

  /**
   * Whether the database need not read a table, since it is idle or its first look is still to
   * come. Its LanceTable will notice a drop. A run that waits for the table may have noticed that
   * it was deregistered.
   */
  boolean needsNoReading(TableListing.Located table, TableStates states) {
    return table.location() != null
        && inNamespace(table.location(), table.found().uri().toString())
            .filter(
                found ->
                    states.isIdle(found) || states.find(found.getMetadata().getUid()).isEmpty())
            .anyMatch(
                idle ->
                    new RelatedResources(idle, watches)
                        .runs().stream().noneMatch(CachedTables::waitsForTable));
  }

  private static boolean waitsForTable(MaintenanceRun run) {
    return run.getStatus()
        .condition(Condition.SUCCEEDED)
        .filter(succeeded -> succeeded.hasReason(ConditionReason.TABLE_NOT_READY))
        .isPresent();
  }

  private Stream<LanceTable> inNamespace(String location, String uri) {
    String namespace = database.getMetadata().getNamespace();
    return at(location, uri).filter(table -> table.getMetadata().getNamespace().equals(namespace));
  }

  /** One that was written before its table, or whose Secret is wrong, has no location yet. */
  private Stream<LanceTable> at(String location, String uri) {
    SharedWatch<LanceTable> all = watches.of(LanceTable.class);
    return Stream.concat(
        all.byIndex(DuplicateTables.BY_LOCATION, location).stream(),
        all.byIndex(DuplicateTables.BY_SPELLING, uri).stream()
            .filter(table -> table.getStatus().location() == null));
  }

  /**
   * Whether a lease or a worker still needs a LanceTable. The cache is enough: the finalizer asks
   * the API server before any pin goes.
   */
  boolean isInUse(LanceTable table) {
    RelatedResources related = new RelatedResources(table, watches);
    return !related.running().isEmpty() || related.leases().stream().anyMatch(CachedTables::isLive);
  }

  private static boolean isLive(ReaderLease lease) {
    return lease.getStatus().pin().isPresent()
        || lease
            .getStatus()
            .condition(Condition.READY)
            .map(ready -> ready.hasReason(ConditionReason.PENDING))
            .orElse(true);
  }
}

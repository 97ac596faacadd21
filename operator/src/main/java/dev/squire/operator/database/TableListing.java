package dev.squire.operator.database;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.discovery.FoundTable;
import dev.squire.discovery.IncompleteListingException;
import dev.squire.discovery.TableSource;
import dev.squire.operator.kube.Problem;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a database was last seen to have.
 *
 * @param time when the tables were listed, in whole seconds; null if they never were
 * @param dropped the tables that have a LanceTable, and that the source has said it does not have
 * @param problem why there may be more tables than these
 * @param isCurrent false if these are from an earlier listing, which may add and remove nothing
 */
record TableListing(
    @Nullable Instant time,
    Map<String, Located> tables,
    Set<String> dropped,
    @Nullable Problem problem,
    boolean isCurrent) {
  static final TableListing NONE = new TableListing(null, Map.of(), Set.of(), null, false);

  /**
   * A table, after the administrator's rules have been applied.
   *
   * @param location null if they refuse it
   */
  record Located(FoundTable found, @Nullable String location, @Nullable Problem refusal) {
    static Located of(LanceDatabase database, FoundTable found, DatabaseSource source) {
      try {
        return new Located(found, source.locate(database, found.uri()), null);
      } catch (Problem refusal) {
        return new Located(found, null, refusal);
      }
    }
  }

  /**
   * Lists the tables again. After a failure, those of this listing stay.
   *
   * @param kept the names of the tables that have a LanceTable
   * @param trusted those of this listing that need not be read again while their directories are
   *     there
   */
  TableListing next(
      LanceDatabase database,
      DatabaseSource source,
      Set<String> kept,
      Predicate<Located> trusted,
      Instant now) {
    try {
      TableSource opened = source.openPaced(database);
      Map<String, FoundTable> found = new TreeMap<>();
      Problem incomplete = null;
      try {
        found.putAll(
            opened.listAgain(
                tables.values().stream()
                    .filter(trusted)
                    .map(Located::found)
                    .collect(toMap(FoundTable::name, table -> table)),
                Progress.NONE));
      } catch (IncompleteListingException e) {
        found.putAll(e.found());
        incomplete =
            new Problem(
                ConditionReason.LISTING_INCOMPLETE,
                e.getMessage() + " Until then, no LanceTable is removed.",
                e);
      }
      Set<String> gone = new HashSet<>();
      for (String name : kept) {
        if (!found.containsKey(name)) {
          try {
            // A listing can miss a table that is there, such as one that is made while it runs.
            opened
                .find(name)
                .ifPresentOrElse(table -> found.put(name, table), () -> gone.add(name));
          } catch (SquireException e) {
            incomplete = requireNonNullElse(incomplete, Problem.of(e));
            break; // Nothing is removed now, and each further look could wait for its time limit.
          }
        }
      }
      Map<String, Located> located = new TreeMap<>();
      found.forEach((name, table) -> located.put(name, Located.of(database, table, source)));
      return new TableListing(now.truncatedTo(ChronoUnit.SECONDS), located, gone, incomplete, true);
    } catch (SquireException e) {
      return outdated(Problem.of(e));
    } catch (Problem e) {
      return outdated(e);
    }
  }

  @Nullable FoundTable found(String name) {
    Located table = tables.get(name);
    return table == null ? null : table.found();
  }

  TableListing outdated(@Nullable Problem why) {
    return new TableListing(time, tables, dropped, why, false);
  }

  /** A volume that is not mounted looks just like a database whose tables were all dropped. */
  boolean allowsRemoval() {
    return problem == null && !tables.isEmpty();
  }
}

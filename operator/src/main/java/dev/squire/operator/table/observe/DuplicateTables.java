package dev.squire.operator.table.observe;

import dev.squire.api.Api;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.naming.TableNames;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.ResourceNames;
import dev.squire.store.TableUri;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Decides which of several LanceTables for one table maintains it. */
public final class DuplicateTables {
  /** The index of tables by {@link #keys}. */
  public static final String BY_LOCATION = "location";

  /** The index of tables by {@link #spelledKeys}. */
  public static final String BY_SPELLING = "spelling";

  private static final Comparator<LanceTable> OLDEST_FIRST =
      Comparator.<LanceTable, String>comparing(table -> table.getMetadata().getCreationTimestamp())
          .thenComparing(table -> ResourceNames.of(table));

  private DuplicateTables() {}

  /**
   * A LanceTable claims its location once it has read the table there, so nobody can stop another's
   * maintenance without access. It keeps the claim through an outage, so that the newer one's
   * policy does not take over. Until it has first been looked at, its URI stands in.
   */
  public static List<String> keys(LanceTable table) {
    String location = table.getStatus().location();
    if (location != null) {
      return List.of(location);
    }
    return table.getStatus().conditions().isEmpty() ? List.of(uriKey(table)) : List.of();
  }

  /**
   * @param index finds tables by one of their {@link #keys}
   * @throws Problem if another LanceTable for the same table goes {@link #first}
   */
  public static void requireFirst(
      LanceTable table, String location, Function<String, List<LanceTable>> index) {
    Stream<LanceTable> others =
        Stream.of(location, uriKey(table)).flatMap(key -> index.apply(key).stream());
    LanceTable first = first(Stream.concat(Stream.of(table), others).toList()).orElseThrow();
    if (OLDEST_FIRST.compare(first, table) == 0) {
      return;
    }
    String cure =
        !isKept(table)
            ? "Delete one of the two."
            : inOneNamespace(table, first)
                ? "Its database removes it once nothing needs it."
                : "Delete that one, or exclude the table in this one's database.";
    throw new Problem(
        ConditionReason.DUPLICATE,
        "%s %s is for the same table, and only that one is maintained. Leases through this one hold. %s"
            .formatted(
                isOlder(first, table) ? "The older LanceTable" : "LanceTable",
                ResourceNames.of(first),
                cure));
  }

  /**
   * The one that maintains their table. The oldest decides the namespace, so a newer one elsewhere,
   * whose owner may only read the table, displaces nothing. In that namespace, a database's gives
   * way to one that a person wrote.
   */
  public static Optional<LanceTable> first(List<LanceTable> tables) {
    Optional<LanceTable> oldest = tables.stream().min(OLDEST_FIRST);
    return oldest
        .filter(DuplicateTables::isKept)
        .flatMap(
            kept ->
                tables.stream()
                    .filter(table -> inOneNamespace(table, kept))
                    .filter(table -> !isKept(table) && !table.isMarkedForDeletion())
                    .min(OLDEST_FIRST))
        .or(() -> oldest);
  }

  /**
   * Whether a rival would go before all the successors, were it not for this LanceTable.
   *
   * @param successors the others for its table in its namespace
   * @param rival one for its table in another namespace
   */
  public static boolean holdsOff(LanceTable table, List<LanceTable> successors, LanceTable rival) {
    return isOlder(table, rival)
        && successors.stream()
            .noneMatch(next -> next.getStatus().location() != null && isOlder(next, rival));
  }

  public static boolean inOneNamespace(LanceTable one, LanceTable other) {
    return one.getMetadata().getNamespace().equals(other.getMetadata().getNamespace());
  }

  private static boolean isOlder(LanceTable one, LanceTable other) {
    return OLDEST_FIRST.compare(one, other) < 0;
  }

  /** A copy of a kept LanceTable under another name is a person's. */
  private static boolean isKept(LanceTable table) {
    ObjectMeta about = table.getMetadata();
    String database = about.getLabels().get(Api.DATABASE_LABEL);
    String name = about.getAnnotations().get(Api.TABLE_NAME_ANNOTATION);
    return database != null
        && name != null
        && about.getName().equals(TableNames.inDatabase(database, name));
  }

  /** Finds a LanceTable also if it has never reached its table. */
  public static List<String> spelledKeys(LanceTable table) {
    return List.of(uriKey(table));
  }

  /** The URI in the one spelling that Squire gives it. */
  public static String uriKey(LanceTable table) {
    try {
      return TableUri.parse(table.getSpec().uri()).toString();
    } catch (IllegalArgumentException reportedOnTheTable) {
      return table.getSpec().uri();
    }
  }
}

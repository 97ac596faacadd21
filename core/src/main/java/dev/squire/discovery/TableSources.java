package dev.squire.discovery;

import dev.squire.Environment;
import dev.squire.Internal;
import dev.squire.store.ObjectStore;
import dev.squire.store.TableUri;
import java.time.Duration;
import java.util.function.Function;

/** Every kind of source. Making one sends no request. */
public final class TableSources {
  private static final Duration CATALOG_LISTING_LIMIT = Duration.ofMinutes(2);

  private TableSources() {}

  /**
   * The tables in a directory, at any depth.
   *
   * @param stores opens a store with the caller's credentials; the source closes it
   * @throws IllegalArgumentException if the location is malformed
   */
  public static TableSource at(
      String location, Function<TableUri, ObjectStore> stores, Environment environment) {
    return new DirectorySource(TableUri.parse(location), stores, environment);
  }

  /** Whether Lance's directory namespace has marked a table as no longer one of its own. */
  @Internal
  public static boolean isDeregistered(ObjectStore table) {
    return DirectorySource.isDeregistered(table);
  }

  /**
   * The tables of a Lance Namespace REST catalog. This needs the optional dependency {@code
   * lance-namespace-apache-client}.
   */
  public static TableSource catalog(CatalogSettings settings, Environment environment) {
    return new CatalogSource(settings, CATALOG_LISTING_LIMIT, environment);
  }
}

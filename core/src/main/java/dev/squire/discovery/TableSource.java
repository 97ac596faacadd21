package dev.squire.discovery;

import dev.squire.Internal;
import dev.squire.Progress;
import dev.squire.SquireException;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** Something that knows which tables there are, such as a directory. See {@link TableSources}. */
public interface TableSource {
  /**
   * Every table, by its name. A failure never shows as fewer tables, since a caller may take a
   * table that is missing here for dropped.
   *
   * @throws IncompleteListingException if only some of the tables could be listed
   * @throws SquireException if the source could not be read
   */
  SortedMap<String, FoundTable> list(Progress progress);

  /**
   * The table that {@link #list} would give by this name, at the cost of a few requests.
   *
   * @return empty only if the source says that it has no such table
   * @throws SquireException if the source could not be read
   */
  Optional<FoundTable> find(String name);

  /**
   * As {@link #list}, at less cost. A source may take it on trust that these still are tables, for
   * as long as something is there.
   *
   * @param trusted from an earlier listing, by their names
   */
  @Internal
  default SortedMap<String, FoundTable> listAgain(
      Map<String, FoundTable> trusted, Progress progress) {
    return list(progress);
  }

  /**
   * As {@link #find}, at less cost if the table is where it was found before. Nothing is trusted.
   */
  @Internal
  default Optional<FoundTable> findAgain(FoundTable earlier) {
    return find(earlier.name());
  }
}

package dev.squire.store;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** A bulk delete that removed all but some of its keys. */
public final class DeleteException extends StoreException {
  private static final long serialVersionUID = 1;

  private final transient Set<String> failedKeys;

  /**
   * @param failures why each key stayed; not empty
   */
  public DeleteException(TableUri table, Map<String, String> failures) {
    super(Kind.FAILED, describe(table, new TreeMap<>(failures)), null);
    this.failedKeys = Set.copyOf(failures.keySet());
  }

  public Set<String> failedKeys() {
    return failedKeys;
  }

  private static String describe(TableUri table, NavigableMap<String, String> failures) {
    Map.Entry<String, String> first = failures.firstEntry();
    return "Could not delete %d object(s) of %s, first %s: %s. Check the permission to delete; the next run tries again."
        .formatted(failures.size(), table, first.getKey(), first.getValue());
  }
}

package dev.squire.store.azure;

import dev.squire.store.KeyRange;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pages through a table's blobs without knowing the order of its account. A flat namespace sorts
 * names as text. A hierarchical one sorts a slash before every other character, so that {@code a/b}
 * comes before {@code a.b}. In either, a page may be short or empty and still not be the last.
 */
record Listings(Source source) {
  static final int LARGEST_PAGE = 5000;

  private static final int PAGE = 1000;
  private static final int SPARE_KEYS = 8;

  /** One request. All names are relative to the table. */
  interface Source {
    /**
     * @param from the lowest name that is wanted; a server may not heed it
     */
    Segment list(String prefix, @Nullable String from, @Nullable String marker, int size);
  }

  /**
   * @param objects without the folders
   * @param next null if nothing follows
   */
  record Segment(List<StoredObject> objects, @Nullable String next) {}

  ObjectStore.Pages pages(String directory, @Nullable String near) {
    return new ObjectStore.Pages() {
      private @Nullable String marker;

      @Override
      public ObjectStore.Page next() {
        Segment segment =
            source.list(directory, marker == null ? near : null, marker, LARGEST_PAGE);
        marker = segment.next();
        return new ObjectStore.Page(segment.objects(), marker == null);
      }
    };
  }

  /**
   * It narrows the listing only by a prefix. Deletes depend on these ranges, and some servers
   * answer a request that names its start with an empty page.
   */
  List<StoredObject> list(KeyRange range) {
    String prefix = commonPrefix(range.first(), range.last());
    List<StoredObject> found = new ArrayList<>();
    int size = Math.min(LARGEST_PAGE, range.expected() + SPARE_KEYS);
    String marker = null;
    boolean passed = false;
    do {
      Segment segment = source.list(prefix, null, marker, size);
      for (StoredObject object : segment.objects()) {
        if (range.contains(object.key())) {
          found.add(object);
        }
        passed |= stem(object.key(), prefix).compareTo(range.last()) > 0;
      }
      marker = segment.next();
      size = segment.objects().isEmpty() ? Math.min(LARGEST_PAGE, 2 * size) : LARGEST_PAGE;
    } while (marker != null && !passed);
    return found;
  }

  ObjectStore.Page page(String directory, @Nullable String after) {
    String from = after == null || !after.startsWith(directory) ? null : stem(after, directory);
    String marker = null;
    List<StoredObject> objects;
    do {
      Segment segment =
          source.list(directory, marker == null ? from : null, marker, PAGE + SPARE_KEYS);
      objects =
          segment.objects().stream()
              .filter(object -> after == null || object.key().compareTo(after) > 0)
              .toList();
      marker = segment.next();
    } while (marker != null && objects.isEmpty());
    return new ObjectStore.Page(objects, marker == null);
  }

  List<String> someKeys(String directory, int count) {
    List<String> keys = new ArrayList<>();
    String marker = null;
    do {
      Segment segment = source.list(directory, null, marker, count - keys.size());
      segment.objects().forEach(object -> keys.add(object.key()));
      marker = segment.next();
    } while (marker != null && keys.size() < count);
    return keys;
  }

  /**
   * The key, as far as both orders agree on it. Of the keys with this prefix, those below the stem
   * come before the key in either order, and those from the key on come after the stem.
   */
  private static String stem(String key, String prefix) {
    int end = prefix.length();
    while (end < key.length()
        && key.charAt(end) > '/'
        && key.charAt(end) < Character.MIN_SURROGATE) {
      end++;
    }
    return key.substring(0, end);
  }

  private static String commonPrefix(String one, String other) {
    int end = 0;
    while (end < Math.min(one.length(), other.length()) && one.charAt(end) == other.charAt(end)) {
      end++;
    }
    return one.substring(0, end);
  }
}

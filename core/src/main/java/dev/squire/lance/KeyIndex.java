package dev.squire.lance;

import dev.squire.store.StoredObject;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Finds objects in a listing by their {@linkplain FileUnits#plain plain} keys. It holds no key, so
 * that a million objects take a few megabytes beside their packed listing.
 */
final class KeyIndex {
  private final List<StoredObject> objects;

  /**
   * Sorted. Each is the hash of a key or of a directory above it, and then the object's position.
   */
  private final long[] entries;

  KeyIndex(List<StoredObject> objects) {
    this.objects = objects;
    LongStream.Builder all = LongStream.builder();
    for (int position = 0; position < objects.size(); position++) {
      String key = keyAt(position);
      for (int end = 1; end <= key.length(); end++) {
        if (end == key.length() || key.charAt(end - 1) == '/') {
          all.add(entry(key.substring(0, end), position));
        }
      }
    }
    this.entries = all.build().toArray();
    Arrays.sort(entries);
  }

  /**
   * The positions of the objects with this key, or below it if it ends in a slash, in ascending
   * order.
   */
  IntStream positionsOf(String path) {
    boolean directory = path.endsWith("/");
    return Arrays.stream(
            entries, countBelow(entry(path, 0)), countBelow(entry(path, Integer.MAX_VALUE)))
        .mapToInt(entry -> (int) entry)
        .filter(at -> directory ? keyAt(at).startsWith(path) : keyAt(at).equals(path));
  }

  private String keyAt(int position) {
    return FileUnits.plain(objects.get(position).key());
  }

  private int countBelow(long entry) {
    int found = Arrays.binarySearch(entries, entry);
    return found >= 0 ? found : -found - 1;
  }

  private static long entry(String path, int position) {
    return (long) path.hashCode() << Integer.SIZE | position;
  }
}

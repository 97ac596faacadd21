package dev.squire.store;

import dev.squire.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The objects under one table's root. Keys are relative to it and separated by slashes.
 *
 * <p>Every method throws {@link StoreException} when it cannot answer: an empty result always means
 * that the store said so. A write or delete that throws may still have landed, or may land later.
 */
public interface ObjectStore extends AutoCloseable {
  /** The most keys that {@link #delete} takes. */
  int MAX_DELETE_BATCH = 1000;

  /**
   * A part of a listing.
   *
   * @param complete whether nothing follows it
   */
  record Page(List<StoredObject> objects, boolean complete) {}

  /** A listing under way. */
  interface Pages {
    /** Sends one request. A page may be empty, and still not be the last. */
    Page next();

    /** Reads it to its end. */
    default void forEach(Consumer<StoredObject> visitor) {
      Page page;
      do {
        page = next();
        page.objects().forEach(visitor);
      } while (!page.complete());
    }
  }

  TableUri uri();

  /**
   * Every object below a directory, at any depth and in no set order. Objects that come or go
   * during the call may be missed.
   *
   * @param directory empty for the root, or ending in a slash
   */
  List<StoredObject> list(String directory);

  /** As {@link #list(String)}, at the cost of only this part of a directory. */
  default List<StoredObject> list(KeyRange range) {
    return list(range.directory()).stream().filter(object -> range.contains(object.key())).toList();
  }

  /**
   * As {@link #list(String)}, a page at a time and in an order that the store keeps to. It sends no
   * request yet. A store without pages answers with everything at once.
   *
   * @param near about where to start; null for the beginning. A store may start anywhere else, or
   *     show nothing, but from its first object on it leaves none out
   */
  default Pages pages(String directory, @Nullable String near) {
    return () -> new Page(list(directory), true);
  }

  /**
   * As much of {@link #list} as one request shows: the first keys, up to a thousand or more. Stores
   * disagree on where a slash sorts, so only in a directory that has no directories in it are those
   * sure to be the lowest.
   *
   * @param after shows only keys above this one; null for all
   */
  default Page page(String directory, @Nullable String after) {
    return new Page(
        list(directory).stream()
            .filter(object -> after == null || object.key().compareTo(after) > 0)
            .toList(),
        true);
  }

  /**
   * Shows the key and size of every object, and holds no more than a page of them at a time. It
   * tells how large a listing would be, and is no basis for a deletion. The visitor throws to stop.
   */
  default void forEachSize(ObjLongConsumer<String> visitor) {
    String after = null;
    Page page;
    do {
      page = page("", after);
      for (StoredObject object : page.objects()) {
        visitor.accept(object.key(), object.size());
        after = object.key();
      }
    } while (!page.complete());
  }

  /**
   * The directories that lie directly in one, each as a key that ends in a slash. The stores of
   * {@link Stores} list nothing further down, and leave symbolic links out.
   */
  default List<String> directories(String directory) {
    return list(directory).stream()
        .map(object -> object.key().substring(0, object.key().indexOf('/', directory.length()) + 1))
        .filter(key -> !key.isEmpty())
        .distinct()
        .toList();
  }

  /**
   * Some keys below a directory that has no directories in it, at a cost that does not grow with
   * their number. They are fewer than {@code count} only if it holds no more.
   */
  default List<String> someKeys(String directory, int count) {
    return list(directory).stream().map(StoredObject::key).limit(count).toList();
  }

  Optional<StoredObject> stat(String key);

  /**
   * Those of these objects that exist, as a listing shows them.
   *
   * @param keys at least one, that could be the ends of a {@link KeyRange} and lie close together
   */
  default List<StoredObject> statAll(List<String> keys) {
    SortedSet<String> wanted = new TreeSet<>(keys);
    return list(new KeyRange(wanted.first(), wanted.last(), wanted.size())).stream()
        .filter(object -> wanted.contains(object.key()))
        .toList();
  }

  /** {@code length} bytes from {@code offset}, or fewer where the object ends before that. */
  Optional<byte[]> read(String key, long offset, int length);

  /**
   * Reads an object that a listing has just shown. Empty only if a second listing agrees that it
   * has gone, since taking it for absent may leave something unprotected.
   */
  default <T> Optional<T> readListed(String key, Function<String, Optional<T>> reader) {
    Optional<T> content = reader.apply(key);
    if (content.isEmpty()
        && list(key.substring(0, key.lastIndexOf('/') + 1)).stream()
            .anyMatch(object -> object.key().equals(key))) {
      throw new RefusedException(
          "MetadataUnreadable", key + " is listed, but reading it finds nothing. Try again.");
    }
    return content;
  }

  /** Creates or replaces an object. Readers see all of it or none. */
  void put(String key, byte[] content);

  /**
   * As {@link #put}, which waits for a key that is over its {@link KeyWriteLimit}. This returns
   * false at once.
   */
  default boolean tryPut(String key, byte[] content) {
    put(key, content);
    return true;
  }

  /** Creates an object, unless it exists. Returns whether it did. */
  boolean create(String key, byte[] content);

  /**
   * Copies an object of another store, or of this one, to a key. Readers see all of it or none. The
   * default holds it in memory.
   */
  default void copy(ObjectStore source, StoredObject object, String key) {
    put(key, ChunkReader.read(source, object, 0, object.size()));
  }

  /**
   * Makes room for a new table, in stores that have directories. No other write does, lest it bring
   * a dropped table back. Returns whether the root was made.
   */
  default boolean createRoot() {
    return false;
  }

  /**
   * Deletes objects. One that is already gone counts as deleted.
   *
   * @throws DeleteException if the store turned down some of the keys
   */
  void delete(List<String> keys);

  /**
   * The copies that the store keeps of objects that were deleted or replaced. It has no default,
   * since an erasure takes an empty answer for proof.
   */
  List<NoncurrentObject> listNoncurrent();

  /**
   * Deletes such copies for good, up to {@link #MAX_DELETE_BATCH}, and leaves current objects
   * alone.
   *
   * @throws DeleteException if the store turned down some of them
   */
  default void deleteNoncurrent(List<NoncurrentObject> objects) {
    throw new UnsupportedOperationException("This store keeps no noncurrent objects.");
  }

  /** Removes a directory that holds no objects, in stores that have directories. */
  default void prune(String directory) {}

  /**
   * The store's time, as well as it can be told without writing. It may be wrong.
   *
   * @param directory one that may be listed, for a store that tells its time only in an answer
   */
  Instant estimateTime(String directory);

  /** What the store can tell of how it is set up. */
  default StoreDiagnostics diagnostics() {
    return StoreDiagnostics.NONE;
  }

  /** The provider's own store, if this one only passes requests on. */
  default ObjectStore backing() {
    return this;
  }

  @Override
  void close();
}

package dev.squire.fake;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.squire.store.DeleteException;
import dev.squire.store.KeyRange;
import dev.squire.store.NoncurrentObject;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A store over a {@link FakeBucket}. Subclasses put delays and faults around its requests. */
public class MemoryStore implements ObjectStore {
  /** The kinds of request. */
  public enum Verb {
    LIST,
    STAT,
    READ,
    PUT,
    DELETE
  }

  private static final TableUri URI = new TableUri.S3("lake", "t.lance");

  protected final FakeBucket bucket;

  public MemoryStore(FakeBucket bucket) {
    this.bucket = bucket;
  }

  /** Every request passes through here. A bulk delete is known by its first key. */
  protected <T> T request(Verb verb, String key, Supplier<T> effect) {
    return effect.get();
  }

  protected int pageSize() {
    return 1000;
  }

  /** What a reading request sees under a prefix. */
  protected NavigableMap<String, FakeBucket.Blob> visible(String prefix) {
    return bucket.under(prefix);
  }

  protected boolean turnsDown(String keyToDelete) {
    return false;
  }

  protected boolean isLocked(String key) {
    return false;
  }

  @Override
  public TableUri uri() {
    return URI;
  }

  @Override
  public List<StoredObject> list(String directory) {
    return list(new KeyRange(directory, directory + Character.MAX_VALUE, 0));
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    List<StoredObject> found = new ArrayList<>();
    while (true) {
      int size = pageSize();
      String from = found.isEmpty() ? range.first() : found.get(found.size() - 1).key() + "\0";
      List<StoredObject> page =
          request(Verb.LIST, range.directory(), () -> page(range, from, size));
      found.addAll(page);
      if (page.size() < size || page.get(size - 1).key().equals(range.last())) {
        return found;
      }
    }
  }

  private List<StoredObject> page(KeyRange range, String from, int size) {
    List<StoredObject> page = new ArrayList<>();
    for (FakeBucket.Blob blob : visible(range.directory()).tailMap(from, true).values()) {
      if (page.size() == size || !range.contains(blob.object().key())) {
        break;
      }
      page.add(blob.object());
    }
    return page;
  }

  @Override
  public Optional<StoredObject> stat(String key) {
    return request(Verb.STAT, key, () -> find(key).map(FakeBucket.Blob::object));
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    return request(Verb.READ, key, () -> find(key).map(blob -> blob.content().array()))
        .map(
            bytes ->
                Arrays.copyOfRange(
                    bytes,
                    (int) Math.min(offset, bytes.length),
                    (int) Math.min(offset + length, bytes.length)));
  }

  @Override
  public void put(String key, byte[] content) {
    request(
        Verb.PUT,
        key,
        () -> {
          bucket.put(key, content);
          return true;
        });
  }

  @Override
  public boolean create(String key, byte[] content) {
    return request(
        Verb.PUT,
        key,
        () -> {
          boolean absent = !bucket.has(key);
          if (absent) {
            bucket.put(key, content);
          }
          return absent;
        });
  }

  @Override
  public void delete(List<String> keys) {
    Map<String, String> failures =
        keys.stream().filter(this::turnsDown).collect(toMap(key -> key, key -> "Injected"));
    Set<String> locked = keys.stream().filter(this::isLocked).collect(toSet());
    request(
        Verb.DELETE,
        keys.get(0),
        () -> {
          keys.stream()
              .filter(key -> !failures.containsKey(key) && !locked.contains(key))
              .forEach(bucket::delete);
          return true;
        });
    if (!failures.isEmpty() || !locked.isEmpty()) {
      throw new DeleteException(uri(), failures, locked);
    }
  }

  @Override
  public List<NoncurrentObject> listNoncurrent() {
    return request(Verb.LIST, "?versions", () -> List.copyOf(bucket.noncurrent()));
  }

  @Override
  public void deleteNoncurrent(List<NoncurrentObject> objects) {
    request(Verb.DELETE, "?versions", () -> bucket.noncurrent().removeAll(objects));
  }

  @Override
  public Instant estimateTime(String directory) {
    return bucket.now();
  }

  @Override
  public void close() {}

  private Optional<FakeBucket.Blob> find(String key) {
    return Optional.ofNullable(visible(key).get(key));
  }
}

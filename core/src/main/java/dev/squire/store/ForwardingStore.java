package dev.squire.store;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes every request on to another store. A copy goes through {@link #put}, and so through a
 * subclass.
 */
public abstract class ForwardingStore implements ObjectStore {
  private final ObjectStore store;

  protected ForwardingStore(ObjectStore store) {
    this.store = store;
  }

  @Override
  public TableUri uri() {
    return store.uri();
  }

  @Override
  public List<StoredObject> list(String directory) {
    return store.list(directory);
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    return store.list(range);
  }

  @Override
  public Pages pages(String directory, @Nullable String near) {
    return store.pages(directory, near);
  }

  @Override
  public List<StoredObject> statAll(List<String> keys) {
    return store.statAll(keys);
  }

  @Override
  public Page page(String directory, @Nullable String after) {
    return store.page(directory, after);
  }

  @Override
  public void forEachSize(ObjLongConsumer<String> visitor) {
    store.forEachSize(visitor);
  }

  @Override
  public List<String> directories(String directory) {
    return store.directories(directory);
  }

  @Override
  public List<String> someKeys(String directory, int count) {
    return store.someKeys(directory, count);
  }

  @Override
  public Optional<StoredObject> stat(String key) {
    return store.stat(key);
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    return store.read(key, offset, length);
  }

  @Override
  public void prune(String directory) {
    store.prune(directory);
  }

  @Override
  public List<NoncurrentObject> listNoncurrent() {
    return store.listNoncurrent();
  }

  @Override
  public void deleteNoncurrent(List<NoncurrentObject> objects) {
    store.deleteNoncurrent(objects);
  }

  @Override
  public Instant estimateTime(String directory) {
    return store.estimateTime(directory);
  }

  @Override
  public StoreDiagnostics diagnostics() {
    return store.diagnostics();
  }

  @Override
  public ObjectStore backing() {
    return store.backing();
  }

  @Override
  public void put(String key, byte[] content) {
    store.put(key, content);
  }

  @Override
  public boolean tryPut(String key, byte[] content) {
    return store.tryPut(key, content);
  }

  @Override
  public boolean create(String key, byte[] content) {
    return store.create(key, content);
  }

  @Override
  public void delete(List<String> keys) {
    store.delete(keys);
  }

  @Override
  public void close() {
    store.close();
  }
}

package dev.squire.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * Deletes in bulk. A key that the store turns down does not hold up the rest. It fails the run,
 * unless it is locked and the run can do without deleting it.
 */
public final class BulkDeleter {
  /** S3 takes about 3,500 deletes a second under one prefix, so more would only be throttled. */
  public static final int BATCHES_AT_ONCE = 4;

  private final ObjectStore store;
  private final AtomicReference<DeleteException> firstFailure = new AtomicReference<>();
  private final Set<String> locked = ConcurrentHashMap.newKeySet();

  public BulkDeleter(ObjectStore store) {
    this.store = store;
  }

  /**
   * Deletes any number of keys.
   *
   * @throws DeleteException after the last batch, if a key has stayed
   */
  public static void deleteOrFail(ObjectStore store, Collection<String> keys) {
    BulkDeleter deleter = new BulkDeleter(store);
    deleter.deleteAll(List.copyOf(keys));
    deleter.failIfAnyStayed();
  }

  public static <T> List<List<T>> batches(List<T> items) {
    List<List<T>> batches = new ArrayList<>();
    for (int from = 0; from < items.size(); from += ObjectStore.MAX_DELETE_BATCH) {
      batches.add(items.subList(from, Math.min(items.size(), from + ObjectStore.MAX_DELETE_BATCH)));
    }
    return batches;
  }

  /** Returns the items that were deleted. Several threads may call it at once. */
  public <T> List<T> deleteBatch(List<T> batch, Function<T, String> key) {
    try {
      store.delete(batch.stream().map(key).toList());
      return batch;
    } catch (DeleteException e) {
      locked.addAll(e.lockedKeys());
      if (!e.lockedKeys().equals(e.failedKeys())) {
        firstFailure.compareAndSet(null, e);
      }
      return batch.stream().filter(item -> !e.failedKeys().contains(key.apply(item))).toList();
    }
  }

  public void deleteAll(List<String> keys) {
    batches(keys).forEach(batch -> deleteBatch(batch, key -> key));
  }

  /** Those that a lock has kept so far, sorted. */
  public List<String> lockedKeys() {
    return locked.stream().sorted().toList();
  }

  public void failIfAnyStayed() {
    if (failUnlessOnlyLockedStayed().isPresent()) {
      throw new DeleteException(store.uri(), Map.of(), locked);
    }
  }

  /** Returns a warning about the locked objects, if there are any. */
  public Optional<String> failUnlessOnlyLockedStayed() {
    DeleteException failure = firstFailure.get();
    if (failure != null) {
      throw failure;
    }
    return locked.isEmpty()
        ? Optional.empty()
        : Optional.of(DeleteException.describeLocks(store.uri(), locked));
  }
}

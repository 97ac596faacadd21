package dev.squire.store.gcs;

import dev.squire.Time;
import dev.squire.store.KeyRange;
import dev.squire.store.KeyWriteLimit;
import dev.squire.store.NoncurrentObject;
import dev.squire.store.ObjectStore;
import dev.squire.store.PackedObjects;
import dev.squire.store.StoreDiagnostics;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table in a bucket of Cloud Storage. */
final class GcsStore implements ObjectStore {
  private final GcsDirectory table;
  private final GcsDiagnostics diagnostics;
  private final Runnable onClose;

  GcsStore(GcsDirectory table, Runnable onClose) {
    this.table = table;
    this.diagnostics = new GcsDiagnostics(table);
    this.onClose = onClose;
  }

  @Override
  public TableUri uri() {
    return table.uri();
  }

  @Override
  public List<StoredObject> list(String directory) {
    List<StoredObject> found = new PackedObjects();
    pages(directory, null).forEach(found::add);
    return found;
  }

  @Override
  public Pages pages(String directory, @Nullable String near) {
    GcsListing listing =
        new GcsListing(
            table,
            directory,
            request -> request.setStartOffset(near == null ? null : table.name(near)));
    return () -> new Page(listing.next().objects(), listing.isComplete());
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    List<StoredObject> found = new ArrayList<>();
    new GcsListing(
            table,
            range.directory(),
            request ->
                request
                    .setStartOffset(table.name(range.first()))
                    .setEndOffset(table.name(range.last()) + "!")) // The end is left out.
        .forEachPage(page -> found.addAll(page.objects()));
    found.removeIf(object -> !range.contains(object.key()));
    return found;
  }

  @Override
  public Page page(String directory, @Nullable String after) {
    // The listing starts at that key, and not after it.
    Pages pages = pages(directory, after);
    Page page;
    List<StoredObject> found;
    do {
      page = pages.next();
      found = page.objects().stream().filter(each -> !each.key().equals(after)).toList();
    } while (found.isEmpty() && !page.complete());
    return new Page(found, page.complete());
  }

  @Override
  public List<String> someKeys(String directory, int count) {
    List<String> keys = new ArrayList<>();
    GcsListing listing =
        new GcsListing(
            table, directory, request -> request.setMaxResults((long) count - keys.size()));
    while (keys.size() < count && !listing.isComplete()) {
      listing.next().objects().forEach(object -> keys.add(object.key()));
    }
    return keys;
  }

  @Override
  public List<String> directories(String directory) {
    List<String> found = new ArrayList<>();
    new GcsListing(table, directory, request -> request.setDelimiter("/"))
        .forEachPage(page -> found.addAll(page.directories()));
    return found.stream().distinct().toList();
  }

  @Override
  public Optional<StoredObject> stat(String key) {
    return new GcsReads(table).stat(key);
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    return new GcsReads(table).read(key, offset, length);
  }

  @Override
  public void put(String key, byte[] content) {
    GcsWrites write = new GcsWrites(table, key);
    KeyWriteLimit.waitOut(table.client().time(), uri(), key, () -> write.put(content));
  }

  @Override
  public boolean tryPut(String key, byte[] content) {
    return KeyWriteLimit.tryOnce(() -> new GcsWrites(table, key).put(content));
  }

  @Override
  public boolean create(String key, byte[] content) {
    GcsWrites write = new GcsWrites(table, key);
    return KeyWriteLimit.waitOut(table.client().time(), uri(), key, () -> write.create(content));
  }

  @Override
  public void copy(ObjectStore source, StoredObject object, String key) {
    GcsWrites copy = new GcsWrites(table, key);
    KeyWriteLimit.waitOut(
        table.client().time(),
        uri(),
        key,
        () -> {
          if (source.backing() instanceof GcsStore other
              && other.table.client().settings().equals(table.client().settings())) {
            copy.rewriteFrom(other.table, object.key());
          } else {
            copy.uploadFrom(source, object);
          }
          return true;
        });
  }

  @Override
  public void delete(List<String> keys) {
    new GcsDeletes(table, diagnostics::noteDelete)
        .delete(keys.stream().map(key -> new GcsDeletes.Target(key, null)).toList(), Map.of());
  }

  /** In this order, since an object can go from noncurrent to soft-deleted in between. */
  @Override
  public List<NoncurrentObject> listNoncurrent() {
    List<NoncurrentObject> found = new ArrayList<>();
    new GcsListing(table, "", request -> request.setVersions(true))
        .forEachPage(page -> found.addAll(page.noncurrent()));
    new GcsListing(table, "", request -> request.setSoftDeleted(true))
        .forEachPage(page -> found.addAll(page.noncurrent()));
    found.removeIf(copy -> copy.object().size() == 0);
    return found;
  }

  @Override
  public void deleteNoncurrent(List<NoncurrentObject> objects) {
    Map<String, String> failures = new HashMap<>();
    List<GcsDeletes.Target> targets = new ArrayList<>();
    for (NoncurrentObject copy : objects) {
      String key = copy.object().key();
      if (copy.versionId().startsWith(GcsListing.SOFT_DELETED)) {
        failures.put(
            key, "it is soft-deleted, and stays until the bucket's soft delete duration is over");
      } else {
        targets.add(new GcsDeletes.Target(key, Long.valueOf(copy.versionId())));
      }
    }
    new GcsDeletes(table, key -> {}).delete(targets, failures);
  }

  @Override
  public Instant estimateTime(String directory) {
    return Optional.ofNullable(GcsListing.first(table, directory).date())
        .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
        .orElseGet(Time.SYSTEM::now);
  }

  @Override
  public StoreDiagnostics diagnostics() {
    return diagnostics;
  }

  @Override
  public void close() {
    onClose.run();
  }
}

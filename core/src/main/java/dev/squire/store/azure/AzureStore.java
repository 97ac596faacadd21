package dev.squire.store.azure;

import com.azure.core.http.rest.Response;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.models.BlobDownloadContentResponse;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import dev.squire.Time;
import dev.squire.store.ChunkReader;
import dev.squire.store.KeyRange;
import dev.squire.store.NoncurrentObject;
import dev.squire.store.ObjectStore;
import dev.squire.store.PackedObjects;
import dev.squire.store.StoreDiagnostics;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import dev.squire.store.azure.AzureErrors.Answer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table in a container. */
final class AzureStore implements ObjectStore {
  /** Any other conflict, such as a lock, does not say that the blob exists. */
  private static final Set<String> EXISTS = Set.of("BlobAlreadyExists", "ConditionNotMet");

  private final AzureUri uri;
  private final Container container;
  private final Runnable onClose;
  private final Blobs blobs;
  private final Listings listings;
  private final AzureDiagnostics diagnostics;

  AzureStore(AzureUri uri, Container container, CredentialType type, Runnable onClose) {
    this.uri = uri;
    this.container = container;
    this.onClose = onClose;
    this.blobs = new Blobs(uri, container);
    this.listings = new Listings(blobs);
    this.diagnostics = new AzureDiagnostics(uri, container, blobs, type);
  }

  @Override
  public TableUri uri() {
    return uri;
  }

  @Override
  public List<StoredObject> list(String directory) {
    List<StoredObject> found = new PackedObjects();
    pages(directory, null).forEach(found::add);
    return found;
  }

  @Override
  public Pages pages(String directory, @Nullable String near) {
    return listings.pages(directory, near);
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    return listings.list(range);
  }

  @Override
  public Page page(String directory, @Nullable String after) {
    return listings.page(directory, after);
  }

  @Override
  public void forEachSize(ObjLongConsumer<String> visitor) {
    pages("", null).forEach(object -> visitor.accept(object.key(), object.size()));
  }

  @Override
  public List<String> someKeys(String directory, int count) {
    return listings.someKeys(directory, count);
  }

  @Override
  public List<String> directories(String directory) {
    return blobs.directories(directory);
  }

  @Override
  public Optional<StoredObject> stat(String key) {
    return properties(uri.prefix() + key, key)
        .filter(blob -> !Blobs.isFolder(key, blob.getBlobSize(), blob.getMetadata()))
        .map(
            blob ->
                Blobs.describe(key, blob.getBlobSize(), blob.getLastModified(), blob.getETag()));
  }

  private Optional<BlobProperties> properties(String name, String key) {
    return ifPresent("look at", key, () -> container.blob(name).getProperties());
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    return ifPresent(
        "read",
        key,
        () -> {
          try {
            BlobDownloadContentResponse answer =
                blob(key)
                    .downloadContentWithResponse(
                        new DownloadRetryOptions().setMaxRetryRequests(0),
                        null,
                        new BlobRange(offset, (long) length),
                        false,
                        null,
                        Context.NONE);
            return answer.getValue().toBytes();
          } catch (BlobStorageException e) {
            if (Answer.of(e).status() == 416) { // The blob ends before the range starts.
              return new byte[0];
            }
            throw e;
          }
        });
  }

  @Override
  public void put(String key, byte[] content) {
    container.request("write", uri, key, () -> upload(key, content, new BlobRequestConditions()));
  }

  /**
   * If an answer is lost, the retry meets the blob of the first attempt, and this says false. A
   * caller to whom that matters reads the blob.
   */
  @Override
  public boolean create(String key, byte[] content) {
    return container.request(
        "write",
        uri,
        key,
        () -> {
          try {
            upload(key, content, new BlobRequestConditions().setIfNoneMatch("*"));
            return true;
          } catch (BlobStorageException e) {
            if (EXISTS.contains(Answer.of(e).code())) {
              return false;
            }
            throw e;
          }
        });
  }

  private Response<?> upload(String key, byte[] content, BlobRequestConditions conditions) {
    Response<?> answer =
        blob(key)
            .getBlockBlobClient()
            .uploadWithResponse(
                new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(content))
                    .setRequestConditions(conditions),
                null,
                Context.NONE);
    diagnostics.learnFrom(answer);
    return answer;
  }

  @Override
  public void copy(ObjectStore source, StoredObject object, String key) {
    if (object.size() <= ChunkReader.BYTES) {
      ObjectStore.super.copy(source, object, key);
      return;
    }
    container.request(
        "copy " + source.uri() + "/" + object.key() + " to",
        uri,
        key,
        () -> {
          BlobCopy.inBlocks(source, object, blob(key).getBlockBlobClient());
          return true;
        });
  }

  @Override
  public void delete(List<String> keys) {
    new BlobDeleter(uri, container, Time.SYSTEM, diagnostics::learnFrom).delete(keys);
  }

  @Override
  public List<NoncurrentObject> listNoncurrent() {
    return new NoncurrentBlobs(uri, container, blobs).list();
  }

  @Override
  public void deleteNoncurrent(List<NoncurrentObject> objects) {
    new NoncurrentBlobs(uri, container, blobs).delete(objects);
  }

  /** A hierarchical namespace keeps empty folders, and deletes a folder only if it is empty. */
  @Override
  public void prune(String directory) {
    String name = (uri.prefix() + directory).replaceFirst("/$", "");
    if (name.isEmpty()
        || properties(name, directory).stream()
            .noneMatch(blob -> Blobs.isFolder(name, blob.getBlobSize(), blob.getMetadata()))) {
      return;
    }
    container.request(
        "remove",
        uri,
        directory,
        () -> {
          List<BlobItem> below = blobs.all(directory, new BlobListDetails());
          if (below.stream().allMatch(Blobs::isFolder)) {
            List<String> folders = new ArrayList<>(List.of(name));
            below.forEach(folder -> folders.add(folder.getName()));
            folders.sort(Comparator.reverseOrder()); // Each before its parent.
            folders.forEach(this::removeFolder);
          }
          return true;
        });
  }

  private void removeFolder(String name) {
    try {
      container.blob(name).delete();
    } catch (BlobStorageException e) {
      // It has gone, a writer has just put something in it, or the account wants its Data Lake
      // endpoint for this. An empty folder does no harm.
      Answer answer = Answer.of(e);
      if (!answer.isNoBlob()
          && answer.status() != 409
          && !answer.code().equals("OperationNotSupportedOnDirectory")) {
        throw e;
      }
    }
  }

  @Override
  public Instant estimateTime(String directory) {
    return blobs.time(directory).orElseGet(Time.SYSTEM::now);
  }

  @Override
  public StoreDiagnostics diagnostics() {
    return diagnostics;
  }

  @Override
  public void close() {
    onClose.run();
  }

  private BlobClient blob(String key) {
    return container.blob(uri.prefix() + key);
  }

  private <T> Optional<T> ifPresent(String verb, String key, Supplier<T> call) {
    return container.request(
        verb,
        uri,
        key,
        () -> {
          try {
            return Optional.of(call.get());
          } catch (BlobStorageException e) {
            if (Answer.of(e).isNoBlob()) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }
}

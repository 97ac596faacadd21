package dev.squire.store.s3;

import dev.squire.Time;
import dev.squire.store.DeleteException;
import dev.squire.store.KeyRange;
import dev.squire.store.KeyWriteLimit;
import dev.squire.store.NoncurrentObject;
import dev.squire.store.ObjectStore;
import dev.squire.store.PackedObjects;
import dev.squire.store.S3Settings;
import dev.squire.store.StoreDiagnostics;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** A table in an S3 bucket. */
final class S3Store implements ObjectStore {
  private static final Set<String> PASSING_ERRORS =
      Set.of("SlowDown", "InternalError", "ServiceUnavailable");
  private static final int DELETE_ATTEMPTS = 4;
  private static final int SPARE_KEYS = 8;

  private final TableUri uri;
  private final S3Settings settings;
  private final S3Client client;
  private final AwsCredentialsProvider credentials;
  private final Runnable onClose;
  private final String bucket;
  private final S3Diagnostics diagnostics;

  /** Ends in a slash, which keeps {@code t.lance2} out of the listings of {@code t.lance}. */
  private final String prefix;

  S3Store(TableUri uri, S3StoreClient shared, Runnable onClose) {
    this.uri = uri;
    this.settings = shared.settings();
    this.client = shared.sdk();
    this.credentials = shared.credentials();
    this.onClose = onClose;
    this.bucket = uri.bucket();
    this.prefix = uri.key().isEmpty() ? "" : uri.key() + "/";
    this.diagnostics = new S3Diagnostics(client, uri, prefix, this::request);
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
    return new Pages() {
      private @Nullable String token;

      @Override
      public Page next() {
        ListObjectsV2Response page = page(directory, token == null ? near : null, token, 1000);
        token = page.nextContinuationToken();
        return new Page(objects(page), !page.isTruncated());
      }
    };
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    List<StoredObject> found = new ArrayList<>();
    String before = range.first().substring(0, range.first().length() - 1);
    ListObjectsV2Response page =
        page(range.directory(), before, null, Math.min(1000, range.expected() + SPARE_KEYS));
    while (true) {
      List<StoredObject> objects = objects(page);
      objects.stream().filter(object -> range.contains(object.key())).forEach(found::add);
      if (!page.isTruncated()
          || objects.stream().anyMatch(o -> o.key().compareTo(range.last()) >= 0)) {
        return found;
      }
      page = page(range.directory(), null, page.nextContinuationToken(), 1000);
    }
  }

  private List<StoredObject> objects(ListObjectsV2Response page) {
    return page.contents().stream()
        // Consoles and sync tools mark folders with empty objects whose keys end in a slash.
        .filter(object -> !(object.key().endsWith("/") && object.size() == 0))
        .map(
            object ->
                describe(
                    object.key().substring(prefix.length()),
                    object.size(),
                    object.lastModified(),
                    object.eTag()))
        .toList();
  }

  @Override
  public Page page(String directory, @Nullable String after) {
    ListObjectsV2Response page = page(directory, after, null, 1000);
    // A run of delete markers or of folder markers can fill a whole page.
    while (page.isTruncated() && objects(page).isEmpty()) {
      page = page(directory, null, page.nextContinuationToken(), 1000);
    }
    return new Page(objects(page), !page.isTruncated());
  }

  @Override
  public List<String> someKeys(String directory, int count) {
    List<String> keys = new ArrayList<>();
    String token = null;
    ListObjectsV2Response page;
    do {
      page = page(directory, null, token, count - keys.size());
      objects(page).forEach(object -> keys.add(object.key()));
      token = page.nextContinuationToken();
    } while (page.isTruncated() && keys.size() < count);
    return keys;
  }

  @Override
  public List<String> directories(String directory) {
    List<String> found = new ArrayList<>();
    ListObjectsV2Request.Builder list = ListObjectsV2Request.builder().delimiter("/");
    ListObjectsV2Response page;
    do {
      page = page(directory, list);
      page.commonPrefixes().forEach(below -> found.add(below.prefix().substring(prefix.length())));
      list.continuationToken(page.nextContinuationToken());
    } while (page.isTruncated());
    return found;
  }

  private ListObjectsV2Response page(
      String directory, @Nullable String after, @Nullable String token, int size) {
    return page(
        directory,
        ListObjectsV2Request.builder()
            .maxKeys(size)
            .startAfter(after == null ? null : prefix + after)
            .continuationToken(token));
  }

  private ListObjectsV2Response page(String directory, ListObjectsV2Request.Builder list) {
    list.bucket(bucket).prefix(prefix + directory).encodingType(EncodingType.URL);
    ListObjectsV2Response page =
        request("list", directory, () -> client.listObjectsV2(list.build()));
    // The SDK reads any 200 as a page, and would take a proxy's welcome for an empty directory.
    if (page.isTruncated() == null
        || (page.isTruncated()
            && Objects.requireNonNullElse(page.nextContinuationToken(), "").isEmpty())
        || !page.contents().stream().allMatch(o -> o.key().startsWith(prefix + directory))) {
      throw new StoreException(
          StoreException.Kind.FAILED,
          "Could not list %s/%s: the answer is not a complete S3 listing. Check the endpoint."
              .formatted(uri, directory),
          null);
    }
    return page;
  }

  @Override
  public Optional<StoredObject> stat(String key) {
    return request(
        "look at",
        key,
        () -> {
          try {
            HeadObjectResponse head = client.headObject(r -> r.bucket(bucket).key(prefix + key));
            return Optional.of(
                describe(key, head.contentLength(), head.lastModified(), head.eTag()));
          } catch (NoSuchKeyException e) {
            return Optional.empty();
          }
        });
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    String range = "bytes=" + offset + "-" + (offset + length - 1);
    return request(
        "read",
        key,
        () -> {
          try {
            ResponseBytes<GetObjectResponse> answer =
                client.getObjectAsBytes(r -> r.bucket(bucket).key(prefix + key).range(range));
            diagnostics.noteRead(answer.response().versionId());
            return Optional.of(answer.asByteArrayUnsafe());
          } catch (NoSuchKeyException e) {
            return Optional.empty();
          } catch (S3Exception e) {
            if (e.statusCode() == 416) { // The object ends before the range starts.
              return Optional.of(new byte[0]);
            }
            throw e;
          }
        });
  }

  @Override
  public void put(String key, byte[] content) {
    KeyWriteLimit.waitOut(Time.SYSTEM, uri, key, () -> putOnce(key, content));
  }

  @Override
  public boolean tryPut(String key, byte[] content) {
    return KeyWriteLimit.tryOnce(() -> putOnce(key, content));
  }

  private PutObjectResponse putOnce(String key, byte[] content) {
    return request(
        "write",
        key,
        () ->
            client.putObject(
                putRequest(bucket, prefix + key, content).build(), RequestBody.fromBytes(content)));
  }

  /**
   * A bucket with Object Lock takes no write without a checksum, and every store knows this one.
   */
  static PutObjectRequest.Builder putRequest(String bucket, String key, byte[] content) {
    return PutObjectRequest.builder()
        .bucket(bucket)
        .key(key)
        .contentMD5(Md5Utils.md5AsBase64(content));
  }

  @Override
  public boolean create(String key, byte[] content) {
    return KeyWriteLimit.waitOut(Time.SYSTEM, uri, key, () -> createOnce(key, content));
  }

  private boolean createOnce(String key, byte[] content) {
    return request(
        "write",
        key,
        () -> {
          try {
            client.putObject(
                putRequest(bucket, prefix + key, content)
                    .ifNoneMatch("*")
                    // After a 412 MinIO drops the connection, which would poison the pool.
                    .overrideConfiguration(o -> o.putHeader("Connection", "close"))
                    .build(),
                RequestBody.fromBytes(content));
            return true;
          } catch (S3Exception e) {
            if (e.statusCode() == 412) {
              return false;
            }
            throw e;
          }
        });
  }

  @Override
  public void copy(ObjectStore source, StoredObject object, String key) {
    S3Copy copy = new S3Copy(client, bucket, prefix + key);
    request(
        "copy " + source.uri() + "/" + object.key() + " to",
        key,
        () -> {
          if (source.backing() instanceof S3Store other && other.settings.equals(settings)) {
            copy.fromBucket(other.bucket, other.prefix + object.key(), object.size());
          } else {
            copy.fromStore(source, object);
          }
          return true;
        });
  }

  @Override
  public void delete(List<String> keys) {
    List<S3Error> refusals = new ArrayList<>();
    List<String> left = keys;
    // A bulk delete reports throttling key by key inside a 200, which the SDK does not retry.
    for (int attempt = 1; !left.isEmpty(); attempt++) {
      List<String> again = new ArrayList<>();
      DeleteObjectsResponse answer = deleteOnce(left);
      diagnostics.noteDelete(answer);
      for (S3Error error : answer.errors()) {
        String key = error.key().substring(prefix.length());
        String code = String.valueOf(error.code());
        if (PASSING_ERRORS.contains(code) && attempt < DELETE_ATTEMPTS) {
          again.add(key);
        } else if (!code.equals("NoSuchKey")) {
          refusals.add(error);
        }
      }
      if (!again.isEmpty()) {
        Time.SYSTEM.sleep(Duration.ofMillis(100L << attempt));
      }
      left = again;
    }
    failUnlessEmpty(refusals);
  }

  private void failUnlessEmpty(List<S3Error> refusals) {
    Map<String, String> failures = new HashMap<>();
    Set<String> locked = new HashSet<>();
    for (S3Error error : refusals) {
      String key = error.key().substring(prefix.length());
      if (S3Errors.isLock(error.code(), error.message())) {
        locked.add(key);
      } else {
        failures.put(key, String.valueOf(error.code()));
      }
    }
    if (!refusals.isEmpty()) {
      throw new DeleteException(uri, failures, locked);
    }
  }

  private DeleteObjectsResponse deleteOnce(List<String> keys) {
    List<ObjectIdentifier> objects =
        keys.stream().map(key -> ObjectIdentifier.builder().key(prefix + key).build()).toList();
    // Not quiet, since the answer would then hide its delete markers.
    return request(
        "delete",
        keys.get(0),
        () -> client.deleteObjects(r -> r.bucket(bucket).delete(d -> d.objects(objects))));
  }

  @Override
  public List<NoncurrentObject> listNoncurrent() {
    return request("list the object versions of", "", new S3Versions(client, uri, prefix)::list);
  }

  @Override
  public void deleteNoncurrent(List<NoncurrentObject> objects) {
    failUnlessEmpty(
        request(
            "delete an old version of",
            objects.get(0).object().key(),
            () -> new S3Versions(client, uri, prefix).delete(objects)));
  }

  @Override
  public Instant estimateTime(String directory) {
    return page(directory, null, null, 1)
        .sdkHttpResponse()
        .firstMatchingHeader("Date")
        .map(date -> Instant.from(DateTimeFormatter.RFC_1123_DATE_TIME.parse(date)))
        .orElseGet(Time.SYSTEM::now);
  }

  /** As the store itself names it. */
  Optional<String> region(String directory) {
    return page(directory, null, null, 1)
        .sdkHttpResponse()
        .firstMatchingHeader("x-amz-bucket-region")
        .filter(region -> !region.isBlank());
  }

  /** Empty unless the credentials come from such a profile. */
  Optional<S3Settings.Keys> ssoKeys() {
    return credentials instanceof SsoProfile profile
        ? Optional.of(profile.keys())
        : Optional.empty();
  }

  @Override
  public StoreDiagnostics diagnostics() {
    return diagnostics;
  }

  @Override
  public void close() {
    onClose.run();
  }

  private <T> T request(String verb, String key, Supplier<T> call) {
    S3Addresses.refuseDirectoryBucket(settings.endpoint(), bucket);
    try {
      return call.get();
    } catch (SdkException e) {
      throw S3Errors.explain("Could not %s %s/%s".formatted(verb, uri, key), bucket, settings, e);
    }
  }

  static StoredObject describe(
      String key, long size, @Nullable Instant modified, @Nullable String etag) {
    return new StoredObject(key, size, modified, etag == null ? String.valueOf(size) : bare(etag));
  }

  private static String bare(String etag) {
    return (etag.startsWith("W/") ? etag.substring(2) : etag).replace("\"", "");
  }
}

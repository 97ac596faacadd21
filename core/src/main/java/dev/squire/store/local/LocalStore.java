package dev.squire.store.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.squire.Time;
import dev.squire.store.ChunkReader;
import dev.squire.store.DeleteException;
import dev.squire.store.KeyRange;
import dev.squire.store.NoncurrentObject;
import dev.squire.store.ObjectStore;
import dev.squire.store.PackedObjects;
import dev.squire.store.RateLimiter;
import dev.squire.store.StoreDiagnostics;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitResult;
import java.nio.file.FileVisitor;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table in a directory.
 *
 * <p>A symbolic link below the root is an error. Following it could delete outside the table, and
 * skipping it could hide a tag or a manifest.
 */
final class LocalStore implements ObjectStore {
  private static final String UNFINISHED = ".squire-unfinished-";

  private final TableUri uri;
  private final Path root;
  private final Time time;
  private final RateLimiter rateLimiter;
  private final Runnable onClose;

  LocalStore(TableUri uri, Time time, RateLimiter rateLimiter, Runnable onClose) {
    this.uri = uri;
    this.root = uri.localPath().orElseThrow();
    this.time = time;
    this.rateLimiter = rateLimiter;
    this.onClose = onClose;
  }

  @Override
  public TableUri uri() {
    return uri;
  }

  @Override
  public List<StoredObject> list(String directory) {
    return list(directory, key -> true);
  }

  @Override
  public List<StoredObject> list(KeyRange range) {
    return list(range.directory(), range::contains);
  }

  private List<StoredObject> list(String directory, Predicate<String> wanted) {
    return request(
        "list",
        directory,
        path -> {
          List<StoredObject> found = new PackedObjects();
          walk(path, directory, wanted, found);
          return found;
        });
  }

  /** A page would be the whole listing here. */
  @Override
  public void forEachSize(ObjLongConsumer<String> visitor) {
    FileVisitor<Path> sizes =
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            visitor.accept(root.relativize(file).toString(), attributes.size());
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) {
            // It has gone, or else a listing that comes to it fails, and so holds none of it.
            return FileVisitResult.CONTINUE;
          }
        };
    request("list", "", path -> Files.walkFileTree(path, sizes));
  }

  @Override
  public List<String> directories(String directory) {
    return request(
        "list",
        directory,
        path ->
            names(path).stream()
                .filter(name -> Files.isDirectory(path.resolve(name), NOFOLLOW_LINKS))
                .map(name -> directory + name + "/")
                .toList());
  }

  @Override
  public List<String> someKeys(String directory, int count) {
    return request(
        "list",
        directory,
        path -> names(path, count).stream().map(name -> directory + name).toList());
  }

  private static void walk(
      Path directory, String prefix, Predicate<String> wanted, List<StoredObject> found)
      throws IOException {
    for (String name : names(directory)) {
      if (name.startsWith(UNFINISHED) || !wanted.test(prefix + name)) {
        continue;
      }
      if (name.indexOf('\uFFFD') >= 0) {
        throw new IOException(
            "the name of "
                + directory
                + "/"
                + name
                + " cannot be decoded; run Squire with LC_ALL=C.UTF-8");
      }
      Path entry = directory.resolve(name);
      BasicFileAttributes attributes = attributes(entry);
      if (attributes == null) {
        continue;
      }
      if (attributes.isDirectory()) {
        walk(entry, prefix + name + "/", wanted, found);
      } else {
        found.add(describe(prefix + name, attributes));
      }
    }
  }

  private static List<String> names(Path directory) throws IOException {
    return names(directory, Integer.MAX_VALUE);
  }

  private static List<String> names(Path directory, int most) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
      Iterator<Path> entries = stream.iterator();
      while (names.size() < most && entries.hasNext()) {
        names.add(entries.next().getFileName().toString());
      }
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw new IOException(e);
    }
    return names;
  }

  @Override
  public Optional<StoredObject> stat(String key) {
    return request(
        "look at",
        key,
        path -> Optional.ofNullable(attributes(path)).map(found -> describe(key, found)));
  }

  /** A range would read the names of the whole directory. */
  @Override
  public List<StoredObject> statAll(List<String> keys) {
    String directory = keys.get(0).substring(0, keys.get(0).lastIndexOf('/') + 1);
    return request(
        "list",
        directory,
        path -> {
          List<StoredObject> found = new ArrayList<>();
          for (String key : keys) {
            BasicFileAttributes attributes =
                attributes(path.resolve(key.substring(directory.length())));
            if (attributes != null && !attributes.isDirectory()) {
              found.add(describe(key, attributes));
            }
          }
          return found;
        });
  }

  @Override
  public Optional<byte[]> read(String key, long offset, int length) {
    return request(
        "read",
        key,
        path -> {
          try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            return Optional.of(Channels.newInputStream(file.position(offset)).readNBytes(length));
          } catch (NoSuchFileException e) {
            return Optional.empty();
          }
        });
  }

  @Override
  public void put(String key, byte[] content) {
    request(
        "write",
        key,
        path -> {
          if (holds(path, content)) {
            // A renewal. A rename could hide the entry from a listing that is under way.
            write(path, content, WRITE);
          } else {
            Files.move(stage(path, content), path, StandardCopyOption.ATOMIC_MOVE);
          }
          return true;
        });
  }

  private static boolean holds(Path path, byte[] content) throws IOException {
    BasicFileAttributes attributes = attributes(path);
    return attributes != null
        && attributes.size() == content.length
        && Arrays.equals(Files.readAllBytes(path), content);
  }

  @Override
  public boolean create(String key, byte[] content) {
    return request(
        "write",
        key,
        path -> {
          Path staged = stage(path, content);
          try {
            Files.createLink(path, staged);
            return true;
          } catch (FileAlreadyExistsException e) {
            return false;
          } finally {
            Files.deleteIfExists(staged);
          }
        });
  }

  @Override
  public void copy(ObjectStore source, StoredObject object, String key) {
    request(
        "write",
        key,
        path -> {
          Path staged = stage(path, ChunkReader.read(source, object, 0, ChunkReader.BYTES));
          try {
            for (long at = ChunkReader.BYTES; at < object.size(); at += ChunkReader.BYTES) {
              write(
                  staged,
                  ChunkReader.read(source, object, at, ChunkReader.BYTES),
                  StandardOpenOption.APPEND);
            }
            return Files.move(staged, path, StandardCopyOption.ATOMIC_MOVE);
          } finally {
            Files.deleteIfExists(staged);
          }
        });
  }

  @Override
  public boolean createRoot() {
    return request(
        "make",
        "",
        path -> !Files.isDirectory(path) && Files.isDirectory(Files.createDirectories(path)));
  }

  private Path stage(Path target, byte[] content) throws IOException {
    // Never the root itself: a write after a drop must fail, or it would leave a ghost table.
    Path directory = root;
    for (Path segment : root.relativize(requireNonNull(target.getParent()))) {
      directory = directory.resolve(segment);
      ensureDirectory(directory);
    }
    Path staged = target.resolveSibling(UNFINISHED + UUID.randomUUID());
    write(staged, content, CREATE_NEW);
    return staged;
  }

  private static void ensureDirectory(Path directory) throws IOException {
    try {
      Files.createDirectory(directory);
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(directory)) {
        throw e;
      }
    }
  }

  private static void write(Path path, byte[] content, StandardOpenOption mode) throws IOException {
    try (FileChannel file = FileChannel.open(path, mode, WRITE, NOFOLLOW_LINKS)) {
      ByteBuffer buffer = ByteBuffer.wrap(content);
      while (buffer.hasRemaining()) {
        file.write(buffer);
      }
      file.force(true);
    }
  }

  @Override
  public void delete(List<String> keys) {
    rateLimiter.awaitTurn();
    Map<String, String> failures = new HashMap<>();
    for (String key : keys) {
      try {
        Files.deleteIfExists(resolve(key));
      } catch (IOException e) {
        failures.put(key, explain(e));
      }
    }
    if (!failures.isEmpty()) {
      throw new DeleteException(uri, failures);
    }
  }

  @Override
  public void prune(String directory) {
    request("remove", directory, LocalStore::removeIfEmpty);
  }

  private static boolean removeIfEmpty(Path directory) throws IOException {
    if (!Files.isDirectory(directory, NOFOLLOW_LINKS)) {
      return false;
    }
    for (String name : names(directory)) {
      removeIfEmpty(directory.resolve(name));
    }
    try {
      return Files.deleteIfExists(directory);
    } catch (DirectoryNotEmptyException e) {
      return false;
    }
  }

  @Override
  public List<NoncurrentObject> listNoncurrent() {
    return List.of();
  }

  /** A network file system stamps files with its server's clock, which this may differ from. */
  @Override
  public Instant estimateTime(String directory) {
    return time.now();
  }

  @Override
  public StoreDiagnostics diagnostics() {
    return new LocalDiagnostics(root);
  }

  @Override
  public void close() {
    onClose.run();
  }

  private interface Action<T> {
    T on(Path path) throws IOException;
  }

  private <T> T request(String verb, String key, Action<T> action) {
    rateLimiter.awaitTurn();
    try {
      return action.on(resolve(key));
    } catch (IOException e) {
      throw new StoreException(
          e instanceof AccessDeniedException
              ? StoreException.Kind.DENIED
              : StoreException.Kind.FAILED,
          "Could not %s %s/%s: %s.".formatted(verb, uri, key, explain(e)),
          e);
    }
  }

  private Path resolve(String key) throws IOException {
    Path path = root;
    for (String segment : key.isEmpty() ? new String[0] : key.split("/")) {
      if (segment.isEmpty() || segment.equals(".") || segment.equals("..")) {
        throw new IOException("the name leads outside the table");
      }
      try {
        path = path.resolve(segment);
      } catch (InvalidPathException e) {
        throw new IOException("the name cannot be encoded; run Squire with LC_ALL=C.UTF-8", e);
      }
      attributes(path);
    }
    return path;
  }

  /** Null if nothing is there. Fails on a symbolic link. */
  private static @Nullable BasicFileAttributes attributes(Path path) throws IOException {
    BasicFileAttributes attributes;
    try {
      attributes = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    } catch (NoSuchFileException e) {
      return null;
    }
    if (attributes.isSymbolicLink()) {
      throw new IOException(
          path
              + " is a symbolic link, and Squire follows none inside a table; put the real thing there, or remove the link");
    }
    return attributes;
  }

  private static StoredObject describe(String key, BasicFileAttributes attributes) {
    Instant modified = attributes.lastModifiedTime().toInstant();
    // No inode or device number: they differ between the machines that mount one volume.
    String etag = attributes.size() + "-" + modified.getEpochSecond() + "." + modified.getNano();
    return new StoredObject(key, attributes.size(), modified, etag);
  }

  private static String explain(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied; check the owner and mode of " + e.getMessage();
    }
    if (e instanceof NoSuchFileException) {
      return e.getMessage() + " is gone";
    }
    if (e instanceof NotDirectoryException) {
      return e.getMessage() + " is not a directory";
    }
    return String.valueOf(e.getMessage());
  }
}

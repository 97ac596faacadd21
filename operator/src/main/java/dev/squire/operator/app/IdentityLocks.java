package dev.squire.operator.app;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Proves that an earlier operator in this pod, or on this machine, has ended. Each holds a lock on
 * a file named for its identity. The kernel lifts that when the process ends, and not while it is
 * only paused or cut off.
 */
record IdentityLocks(Path directory) {
  /** The caller keeps the result for as long as it lives, and opens the file no second time. */
  FileChannel hold(String identity) throws IOException {
    create();
    Path path = directory.resolve(identity);
    FileChannel file = FileChannel.open(path, CREATE_NEW, WRITE);
    try {
      file.lock();
      return file;
    } catch (IOException e) {
      // The operator goes on, and a file without a lock would say that it has ended.
      try (file) {
        Files.deleteIfExists(path);
        throw e;
      }
    }
  }

  /**
   * Removes the files that nobody locks, and returns their identities. That must come before {@link
   * #hold}: closing a file lifts all of this process's locks on it.
   */
  Set<String> removeEnded() throws IOException {
    create();
    List<Path> files;
    try (Stream<Path> listing = Files.list(directory)) {
      files = listing.toList();
    }
    Set<String> ended = new HashSet<>();
    for (Path path : files) {
      try (FileChannel file = FileChannel.open(path, WRITE)) {
        if (file.tryLock() != null) {
          Files.delete(path);
          ended.add(path.getFileName().toString());
        }
      } catch (NoSuchFileException removedByAnother) {
        // That one acts on it.
      }
    }
    return ended;
  }

  private void create() throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }
}

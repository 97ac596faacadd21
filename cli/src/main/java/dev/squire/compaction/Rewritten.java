package dev.squire.compaction;

import static java.util.stream.Collectors.toSet;

import dev.squire.RefusedException;
import dev.squire.lance.FileKind;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import dev.squire.upkeep.CompactionTask;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;

/**
 * What a task has written. No version refers to it yet.
 *
 * @param rowAddresses where its rows were, for the remapping of indexes; may be empty
 */
record Rewritten(CompactionTask task, List<FragmentMetadata> fragments, ByteBuffer rowAddresses) {
  List<DataFile> files() {
    return fragments.stream().flatMap(fragment -> fragment.getFiles().stream()).toList();
  }

  long bytes() {
    return files().stream()
        .mapToLong(file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L))
        .sum();
  }

  Set<String> keys() {
    return files().stream()
        .map(file -> FileKind.DATA.directory() + file.getPath())
        .collect(toSet());
  }

  /**
   * @throws RefusedException unless it has as many rows as its sources
   */
  void requireAllRows() {
    long rows = fragments.stream().mapToLong(FragmentMetadata::getPhysicalRows).sum();
    if (rows != task.rows()) {
      throw new RefusedException(
          "RowCountMismatch",
          "Lance wrote %d rows in place of %d, so they were not committed. Compact this table with the Lance that writes it."
              .formatted(rows, task.rows()));
    }
  }

  /**
   * To a cleanup they are orphans until the commit, and the engine does not look.
   *
   * @throws RefusedException if a file is missing or has another size
   */
  void requireFiles(ObjectStore store) {
    for (DataFile file : files()) {
      if (!store
          .stat(FileKind.DATA.directory() + file.getPath())
          .map(StoredObject::size)
          .equals(Optional.ofNullable(file.getFileSizeBytes()))) {
        throw new RefusedException(
            "ResultInvalid",
            "The new file %s is missing or has another size, so it was not committed. A cleanup's orphanAge must be longer than a run."
                .formatted(file.getPath()));
      }
    }
  }

  static Set<String> keysIn(Manifest version) {
    return version.files().stream().map(FileReference::path).collect(toSet());
  }
}

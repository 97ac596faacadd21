package dev.squire.undo;

import dev.squire.lance.FileKind;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestNames;
import dev.squire.lance.NoTableException;
import dev.squire.lance.Table;
import dev.squire.store.ChunkReader;
import dev.squire.store.ObjectStore;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes back a manifest that an undo has written into a table or branch that is no longer its. */
final class StrayManifest {
  private StrayManifest() {}

  /**
   * A table's id can be lost, and a branch's record rewritten, while the history goes on. A reader
   * may then have leased the version already, so only Lance's own files can show that it strays.
   *
   * @param created whether the undo is sure that it made this object, and did not find it there
   * @param before the history into which it was meant to be written
   */
  static void takeBack(Table table, String key, byte[] content, boolean created, History before) {
    ObjectStore store = table.store();
    store
        .stat(key)
        // By now the key may hold a manifest of the new table or branch, which must stay.
        .filter(object -> Arrays.equals(ChunkReader.read(store, object, 0, object.size()), content))
        .flatMap(ManifestNames::parse)
        .flatMap(table::readIfPresent)
        .filter(
            written ->
                hasLostItsFiles(store, written)
                    || (created && headWentBack(table, written, before)))
        .ifPresent(stray -> store.delete(List.of(key)));
  }

  /**
   * One that is there disproves it, since Lance never gives a file's name to another. Only a
   * missing data file proves it, since a version can be read without its transaction.
   */
  private static boolean hasLostItsFiles(ObjectStore store, Manifest manifest) {
    return firstOwnKey(manifest, FileKind.DATA).isPresent()
        && Stream.of(FileKind.TRANSACTION, FileKind.DATA)
            .flatMap(kind -> firstOwnKey(manifest, kind).stream())
            .allMatch(key -> store.stat(key).isEmpty());
  }

  private static Optional<String> firstOwnKey(Manifest manifest, FileKind kind) {
    return manifest.files().stream()
        .filter(file -> file.kind() == kind && file.base() == null)
        .findFirst()
        .map(file -> manifest.file().root() + file.path());
  }

  /**
   * As it does while a drop has deleted the manifests, and not yet their files. It also does when a
   * backup takes the table's place, and that may have brought the very same manifest.
   */
  private static boolean headWentBack(Table table, Manifest manifest, History before) {
    String branch = manifest.file().id().branch();
    long head = before.head(branch).orElseThrow().number();
    try {
      return table.manifests().stream()
          .filter(file -> file.kind() == ManifestFile.Kind.ATTACHED)
          .noneMatch(file -> file.id().branch().equals(branch) && file.number() >= head);
    } catch (NoTableException dropped) {
      return true;
    }
  }
}

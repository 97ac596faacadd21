package dev.squire.lance;

import static java.util.Objects.requireNonNull;

import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the files that manifests refer to in a listing of the table. */
public final class FileLocator {
  private final TableUri uri;
  private final List<String> roots;
  private final List<StoredObject> objects;
  private final KeyIndex index;

  /** It keeps the listing, and no copy of it. */
  public FileLocator(TableUri uri, List<StoredObject> objects, History history) {
    this(uri, objects, history.manifests().stream().map(ManifestFile::root));
  }

  /** For a directory that the table reads from but does not own. */
  public FileLocator(TableUri uri, List<StoredObject> objects) {
    this(uri, objects, Stream.of(""));
  }

  private FileLocator(TableUri uri, List<StoredObject> objects, Stream<String> roots) {
    this.uri = uri;
    this.roots = roots.distinct().toList();
    this.objects = objects;
    this.index = new KeyIndex(objects);
  }

  /** The directory that holds the file, as a prefix in this listing; empty if it lies elsewhere. */
  public Optional<String> directoryOf(ManifestFile manifest, FileReference file) {
    return file.base() == null
        ? Optional.of(manifest.root() + file.kind().directory())
        : directoryInBase(file);
  }

  /** As {@link #directoryOf}, for a file that has a base. */
  public Optional<String> directoryInBase(FileReference file) {
    FileReference.Base base = requireNonNull(file.base());
    String here = FileUnits.plain(uri + "/");
    return base.uri()
        .map(location -> FileUnits.plain(uri.respell(location) + "/"))
        .filter(location -> location.startsWith(here))
        .map(location -> location.substring(here.length()))
        .map(prefix -> base.tableRoot() ? prefix + file.kind().directory() : prefix);
  }

  /** The object at exactly this place. For an index that lists no files, any in its directory. */
  public Optional<StoredObject> find(String directory, String name) {
    return positionOf(directory, name).map(objects::get);
  }

  /** Where in the listing that object is. */
  public Optional<Integer> positionOf(String directory, String name) {
    return index.positionsOf(FileUnits.plain(directory + name)).boxed().findFirst();
  }

  /** All that belongs to the file: a data file and its sidecars, or the directory of an index. */
  public List<StoredObject> findUnit(String directory, FileReference file) {
    List<StoredObject> found = new ArrayList<>();
    if (file.kind() != FileKind.INDEX) {
      find(directory, file.name()).ifPresent(found::add);
    }
    for (String unit : file.unitsToKeep()) {
      String prefix =
          FileUnits.plain(directory) + unit.substring(file.kind().directory().length()) + "/";
      index
          .positionsOf(prefix)
          .mapToObj(objects::get)
          .filter(object -> file.kind() == FileKind.INDEX || object.key().endsWith(".blob"))
          .forEach(found::add);
    }
    return found;
  }

  /** A file of this name in any root: a base may be this table under another spelling. */
  public Optional<StoredObject> findInAnyRoot(FileReference file, String name) {
    return roots.stream()
        .flatMap(root -> find(root + file.kind().directory(), name).stream())
        .findFirst();
  }

  /** Whether the file should be in this table and surely is not. An index counts as a whole. */
  public boolean isLost(ManifestFile manifest, FileReference file) {
    String name =
        file.kind() == FileKind.INDEX
            ? file.name().substring(0, file.name().indexOf('/') + 1)
            : file.name();
    return directoryOf(manifest, file)
            .filter(directory -> find(directory, name).isEmpty())
            .isPresent()
        && (file.base() == null || findInAnyRoot(file, name).isEmpty());
  }
}

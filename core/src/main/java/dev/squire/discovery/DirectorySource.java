package dev.squire.discovery;

import static java.util.Objects.requireNonNull;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.discovery.DirectoryNames.Claim;
import dev.squire.lance.FileKind;
import dev.squire.store.KeyRange;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoreException;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the tables under a directory, level by level. A table costs three small requests, whatever
 * it holds. A directory that is itself a table goes by its last name.
 */
final class DirectorySource implements TableSource {
  private static final String VERSIONS = FileKind.MANIFEST.directory();

  /** The table in which Lance's directory namespace lists its tables. It is no user's. */
  private static final String NAMESPACE_TABLE = "__manifest/";

  private static final String RESERVED = ".lance-reserved";
  private static final String DEREGISTERED = ".lance-deregistered";

  /** They may hold millions of files, or a branch that looks like a table. */
  private static final Set<String> PARTS_OF_A_TABLE =
      Set.of(
          VERSIONS,
          "data/",
          "tree/",
          "_transactions/",
          "_deletions/",
          "_indices/",
          "_refs/",
          "_blobs/",
          "_fri/",
          "_mem_wal/",
          "_squire/");

  /** Far more than the hints and temporary files that can lie among no manifests. */
  private static final int SAMPLE = 32;

  /**
   * @param parent empty, or ending in a slash
   * @param name empty for the root
   * @param hashedId set if it is named as the directory namespace beside it names its tables
   */
  private record Directory(String parent, String name, Optional<List<String>> hashedId) {
    static final Directory ROOT = new Directory("", "", Optional.empty());

    String path() {
      return parent + name;
    }

    String prefix() {
      return name.isEmpty() ? "" : path() + "/";
    }

    String plainName() {
      return DirectoryNames.withoutSuffix(path());
    }

    Optional<String> hashedName() {
      return hashedId.map(id -> parent + TableIds.toName(id));
    }

    boolean mayHold(String table) {
      return table.startsWith(prefix())
          || plainName().equals(table)
          || hashedName().equals(Optional.of(table));
    }
  }

  private sealed interface Contents {}

  private record OneTable(String name) implements Contents {}

  private record Directories(List<Directory> below) implements Contents {}

  private record Unreadable(String why) implements Contents {}

  /**
   * @param rivals those of unreadable directories, whose names must not pass to another meanwhile
   */
  private record Walk(List<Claim> tables, List<Claim> rivals, List<String> omissions) {}

  private final TableUri root;
  private final Function<TableUri, ObjectStore> stores;
  private final Environment environment;

  DirectorySource(TableUri root, Function<TableUri, ObjectStore> stores, Environment environment) {
    this.root = root;
    this.stores = stores;
    this.environment = environment;
  }

  @Override
  public SortedMap<String, FoundTable> list(Progress progress) {
    return listAgain(Map.of(), progress);
  }

  /** A trusted table costs no request of its own: its parent's listing shows if it has gone. */
  @Override
  public SortedMap<String, FoundTable> listAgain(
      Map<String, FoundTable> trusted, Progress progress) {
    return named(walk(directory -> true, trusted, progress));
  }

  /**
   * Spares the listing of all the tables beside it. A table at NAME.lance can lose its name only to
   * one of a directory namespace, whose place no name tells.
   */
  @Override
  public Optional<FoundTable> findAgain(FoundTable earlier) {
    String name = earlier.name();
    int slash = name.lastIndexOf('/') + 1;
    Directory directory =
        new Directory(name.substring(0, slash), name.substring(slash) + ".lance", Optional.empty());
    if (!name.startsWith(DirectoryNames.BY_PATH) && isAt(earlier, directory)) {
      try (ObjectStore store = stores.apply(root)) {
        if (!isInNamespace(store, directory)
            && tryToRead(store, directory).equals(new OneTable(name))) {
          return Optional.of(new FoundTable(name, earlier.uri(), false));
        }
      }
    }
    return find(name);
  }

  private static boolean isInNamespace(ObjectStore store, Directory directory) {
    String parent = directory.parent();
    return IntStream.rangeClosed(0, parent.length())
        .filter(end -> end == 0 || parent.charAt(end - 1) == '/')
        .anyMatch(end -> !store.directories(parent.substring(0, end) + NAMESPACE_TABLE).isEmpty());
  }

  private boolean isAt(FoundTable table, Directory directory) {
    return table.uri().equals(root.resolve(directory.path()));
  }

  @Override
  public Optional<FoundTable> find(String name) {
    return claimed(name)
        .map(
            claimed ->
                named(walk(directory -> directory.mayHold(claimed), Map.of(), Progress.NONE)))
        .map(tables -> tables.get(name));
  }

  /** A table goes by its path only while it has rivals, and those are found by its other name. */
  private Optional<String> claimed(String name) {
    if (!name.startsWith(DirectoryNames.BY_PATH)) {
      return Optional.of(name);
    }
    String prefix = name.substring(DirectoryNames.BY_PATH.length()) + "/";
    return named(walk(directory -> prefix.startsWith(directory.prefix()), Map.of(), Progress.NONE))
        .keySet()
        .stream()
        .findFirst();
  }

  private Walk walk(
      Predicate<Directory> wanted, Map<String, FoundTable> trusted, Progress progress) {
    Walk walk = new Walk(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    try (ObjectStore store = stores.apply(root)) {
      List<Directory> level = List.of(Directory.ROOT);
      while (!level.isEmpty()) {
        List<Directory> next = new ArrayList<>();
        environment.fetchEach(
            level,
            directory -> onTrust(directory, trusted).orElseGet(() -> tryToRead(store, directory)),
            (directory, contents) -> {
              if (contents instanceof OneTable table) {
                walk.tables().add(new Claim(directory.path(), table.name()));
              } else if (contents instanceof Directories directories) {
                directories.below().stream().filter(wanted).forEach(next::add);
              } else if (contents instanceof Unreadable unreadable) {
                String name = directory.hashedName().orElse(directory.plainName());
                walk.rivals().add(new Claim(directory.path(), name));
                walk.omissions().add(unreadable.why());
              }
              progress.report("Tables found: " + walk.tables().size(), 0, 0);
            });
        level = next;
      }
    }
    return walk;
  }

  private SortedMap<String, FoundTable> named(Walk walk) {
    List<Claim> claims = new ArrayList<>(walk.tables());
    claims.addAll(walk.rivals());
    Map<String, String> names = DirectoryNames.settle(claims);
    SortedMap<String, FoundTable> tables = new TreeMap<>();
    List<String> omissions = new ArrayList<>(walk.omissions());
    for (Claim table : walk.tables()) {
      TableUri uri = root.resolve(table.path());
      String name = requireNonNull(names.get(table.path()));
      if (FoundTable.canBeWritten(uri)) {
        tables.put(name, new FoundTable(name, uri, false));
      } else {
        omissions.add("No URI can name the table at %s. Move it to a plainer path.".formatted(uri));
      }
    }
    if (!omissions.isEmpty()) {
      throw new IncompleteListingException("StoreError", tables, omissions);
    }
    return tables;
  }

  private Optional<Contents> onTrust(Directory directory, Map<String, FoundTable> trusted) {
    return Stream.concat(directory.hashedName().stream(), Stream.of(directory.plainName()))
        .flatMap(name -> Stream.ofNullable(trusted.get(name)))
        .filter(table -> isAt(table, directory))
        .findFirst()
        .map(table -> new OneTable(table.name()));
  }

  static boolean isDeregistered(ObjectStore table) {
    return exists(table, DEREGISTERED);
  }

  private Contents tryToRead(ObjectStore store, Directory directory) {
    try {
      return read(store, directory);
    } catch (StoreException e) {
      // A volume's lost+found, or one damaged table, must not hide the tables beside it.
      boolean localToIt =
          e.kind() == StoreException.Kind.DENIED || e.kind() == StoreException.Kind.FAILED;
      if (!localToIt || directory.equals(Directory.ROOT)) {
        throw e;
      }
      return new Unreadable(e.getMessage());
    }
  }

  private Contents read(ObjectStore store, Directory directory) {
    String prefix = directory.prefix();
    List<String> below =
        store.directories(prefix).stream().map(key -> key.substring(prefix.length())).toList();
    if (below.contains(VERSIONS) && hasManifest(store, prefix + VERSIONS)) {
      return exists(store, prefix + DEREGISTERED)
          ? new Directories(List.of())
          : new OneTable(nameOf(store, directory));
    }
    // As a table is before its first commit, and while it is being dropped.
    boolean partOfATable =
        below.contains(VERSIONS)
            || below.contains(FileKind.TRANSACTION.directory())
            || directory.name().endsWith(".lance")
            || directory.hashedId().isPresent();
    boolean isNamespace = below.contains(NAMESPACE_TABLE);
    return new Directories(
        below.stream()
            .filter(child -> !child.equals(NAMESPACE_TABLE))
            .filter(child -> !(partOfATable && PARTS_OF_A_TABLE.contains(child)))
            .map(child -> child.substring(0, child.length() - 1))
            // Only a key with two slashes in a row gives an empty name, and Lance writes none.
            .filter(name -> !name.isEmpty())
            .map(
                name ->
                    new Directory(
                        prefix,
                        name,
                        isNamespace ? DirectoryNames.hashedId(name) : Optional.empty()))
            .toList());
  }

  private String nameOf(ObjectStore store, Directory table) {
    if (table.equals(Directory.ROOT)) {
      String path = root.key().isEmpty() ? root.bucket() : root.key();
      return DirectoryNames.withoutSuffix(path.substring(path.lastIndexOf('/') + 1));
    }
    // 20260101_events looks hashed too, but no namespace has reserved it.
    return table
        .hashedName()
        .filter(name -> table.name().contains("$") || exists(store, table.prefix() + RESERVED))
        .orElse(table.plainName());
  }

  private static boolean exists(ObjectStore store, String key) {
    try {
      return store.stat(key).isPresent();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      // The right to list is enough to find tables.
      return !store.list(new KeyRange(key, key, 1)).isEmpty();
    }
  }

  private static boolean hasManifest(ObjectStore store, String versions) {
    List<String> keys = store.someKeys(versions, SAMPLE);
    return keys.size() == SAMPLE
        || keys.stream()
            .anyMatch(key -> key.substring(versions.length()).matches("\\d+\\.manifest"));
  }
}

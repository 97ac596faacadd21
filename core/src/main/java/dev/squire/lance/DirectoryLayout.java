package dev.squire.lance;

import dev.squire.store.KeyRange;
import dev.squire.store.StoredObject;
import java.util.AbstractList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells what each object is from its name alone. Only exact patterns count. */
public final class DirectoryLayout {
  public static final String VERSION_HINT = "_versions/latest_version_hint.json";

  /** Where main's temporary manifests lie. */
  public static final KeyRange UNFINISHED_MANIFESTS =
      new KeyRange("_versions/.tmp", "_versions/.tmq", 0);

  private static final String UUID_TEXT = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final Map<FileKind, Pattern> PATTERNS =
      new EnumMap<>(
          Map.ofEntries(
              named(FileKind.TRANSACTION, "_transactions/\\d+-[^/]+\\.txn"),
              named(FileKind.DATA, "data/[^/]+\\.lance"),
              named(FileKind.BLOB, "data/[^/]+/[01]{32}\\.blob"),
              named(FileKind.DELETION, "_deletions/.+\\.(arrow|bin)"),
              named(FileKind.INDEX, "_indices/" + UUID_TEXT + "/.+"),
              named(FileKind.TEMPORARY, "_versions/\\.tmp[^/]*|data/([^/]+/)?\\.tmp[A-Za-z0-9]+"),
              named(FileKind.VERSION_HINT, Pattern.quote(VERSION_HINT)),
              named(FileKind.REF, "_refs/.+"),
              named(FileKind.MEM_WAL, "(_[^/]+)?_mem_wal/.+"),
              named(FileKind.SQUIRE, "_squire/.+"),
              named(FileKind.MANAGED_BLOB, "_blobs/[^/]+\\.blob"),
              named(FileKind.ROW_MAP, "_fri/" + UUID_TEXT + "/.+")));
  private static final Pattern USUAL_DELETION =
      Pattern.compile("_deletions/\\d+-\\d+-\\d+\\.(arrow|bin)");

  private final Set<String> ownRoots;
  private final Set<String> otherRoots = new HashSet<>();

  private DirectoryLayout(Set<String> ownRoots) {
    this.ownRoots = ownRoots;
  }

  private static Map.Entry<FileKind, Pattern> named(FileKind kind, String pattern) {
    return Map.entry(kind, Pattern.compile(pattern));
  }

  /**
   * Whether its name is one that a writer may choose, and so might anybody else. Then only a
   * manifest can show that the file is Lance's.
   */
  public static boolean hasFreeName(TableFile file) {
    return file.kind() == FileKind.DELETION
        && !USUAL_DELETION.matcher(file.key().substring(file.root().length())).matches();
  }

  /** Whether the key lies in main's directory of indexes, or in that of the branches. */
  public static boolean isOfIndexOrBranch(String key) {
    return key.startsWith(FileKind.INDEX.directory()) || key.startsWith(ManifestNames.BRANCH_ROOTS);
  }

  /** With {@link #UNFINISHED_MANIFESTS}, these hold every file that can become garbage. */
  public static List<String> collectableDirectories(Set<String> ownRoots) {
    return Stream.concat(
            Stream.of(FileKind.values()).filter(FileKind::isCollectable).map(FileKind::directory),
            ownRoots.stream().map(root -> root.isEmpty() ? "" : ManifestNames.BRANCH_ROOTS))
        .filter(directory -> !directory.isEmpty())
        .distinct()
        .toList();
  }

  /**
   * Keeps the order of the objects, and no copy of them.
   *
   * @param ownRoots the roots of main and of the recorded branches. Any other directory with
   *     manifests is somebody else's table, and nothing in it is ours
   */
  public static List<TableFile> classify(List<StoredObject> objects, Set<String> ownRoots) {
    DirectoryLayout layout = new DirectoryLayout(ownRoots);
    for (StoredObject object : objects) {
      ManifestNames.rootAbove(object.key())
          .filter(root -> !ownRoots.contains(root))
          .ifPresent(layout.otherRoots::add);
    }
    FileKind[] kinds = new FileKind[objects.size()];
    String[] roots = new String[objects.size()];
    Map<String, String> shared = new HashMap<>();
    for (int i = 0; i < kinds.length; i++) {
      TableFile file = layout.classify(objects.get(i));
      kinds[i] = file.kind();
      roots[i] = shared.computeIfAbsent(file.root(), root -> root);
    }
    return new AbstractList<>() {
      @Override
      public TableFile get(int index) {
        return new TableFile(objects.get(index), roots[index], kinds[index]);
      }

      @Override
      public int size() {
        return kinds.length;
      }
    };
  }

  // Roots nest (the branch a/data lies in the data directory of a), so the innermost is asked
  // first.
  private TableFile classify(StoredObject object) {
    String key = object.key();
    Optional<String> manifestRoot = ManifestNames.rootAbove(key).filter(ownRoots::contains);
    if (manifestRoot.isPresent()) {
      return new TableFile(object, manifestRoot.get(), FileKind.MANIFEST);
    }
    boolean foreign = false;
    for (int end = key.length(); end >= 0; ) {
      end = key.lastIndexOf('/', end - 1);
      String root = key.substring(0, end + 1);
      foreign |= otherRoots.contains(root);
      if (ownRoots.contains(root)) {
        FileKind kind = kindOf(key.substring(root.length()));
        if (kind != FileKind.UNKNOWN && !(foreign && kind.isCollectable())) {
          return new TableFile(object, root, kind);
        }
      }
    }
    return new TableFile(object, "", FileKind.UNKNOWN);
  }

  private static FileKind kindOf(String path) {
    for (Map.Entry<FileKind, Pattern> pattern : PATTERNS.entrySet()) {
      if (path.startsWith(pattern.getKey().directory())
          && pattern.getValue().matcher(path).matches()) {
        return pattern.getKey();
      }
    }
    return FileKind.UNKNOWN;
  }
}

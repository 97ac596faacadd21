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
public final class Layout {
  public static final String VERSION_HINT = "_versions/latest_version_hint.json";

  /** Where main's temporary manifests lie. */
  public static final KeyRange UNFINISHED_MANIFESTS =
      new KeyRange("_versions/.tmp", "_versions/.tmq", 0);

  private static final String UUID_TEXT = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final Map<FileKind, Pattern> PATTERNS =
      new EnumMap<>(
          Map.of(
              FileKind.TRANSACTION, Pattern.compile("_transactions/\\d+-[^/]+\\.txn"),
              FileKind.DATA, Pattern.compile("data/[^/]+\\.lance"),
              FileKind.BLOB, Pattern.compile("data/[^/]+/[01]{32}\\.blob"),
              FileKind.DELETION, Pattern.compile("_deletions/\\d+-\\d+-\\d+\\.(arrow|bin)"),
              FileKind.INDEX, Pattern.compile("_indices/" + UUID_TEXT + "/.+"),
              FileKind.TEMPORARY,
                  Pattern.compile("_versions/\\.tmp[^/]*|data/([^/]+/)?\\.tmp[A-Za-z0-9]+"),
              FileKind.VERSION_HINT, Pattern.compile(Pattern.quote(VERSION_HINT)),
              FileKind.REF, Pattern.compile("_refs/.+"),
              FileKind.MEM_WAL, Pattern.compile("(_[^/]+)?_mem_wal/.+"),
              FileKind.SQUIRE, Pattern.compile("_squire/.+")));

  private final Set<String> ownRoots;
  private final Set<String> otherRoots = new HashSet<>();

  private Layout(Set<String> ownRoots) {
    this.ownRoots = ownRoots;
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
    Layout layout = new Layout(ownRoots);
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

package dev.squire.cleanup.plan;

import dev.squire.lance.FileKind;
import dev.squire.lance.FileReference;
import dev.squire.lance.Table;
import dev.squire.store.StoredObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The requests that a routine run sends in place of a listing. Each method throws {@link
 * FullSweepNeeded} before they become too many.
 */
final class Lookups {
  /** Manifests and stores spell any other name in several ways, which only a listing matches. */
  private static final Pattern PLAIN_KEY = Pattern.compile("(\\.?[\\w-][\\w.-]*+(/|$))++");

  private final Table table;
  private int left;

  Lookups(Table table, int most) {
    this.table = table;
    this.left = most;
  }

  /** Where these would lie in main's root. Leaves out directories, which no one request finds. */
  static List<String> keysInMain(Collection<FileReference> files) {
    return files.stream()
        .filter(file -> file.kind() != FileKind.INDEX && file.kind() != FileKind.BLOB)
        .map(file -> file.kind().directory() + file.name())
        .sorted()
        .distinct()
        .toList();
  }

  void requireRoomFor(long requests) {
    if (requests > left) {
      throw new FullSweepNeeded();
    }
  }

  /** Counts requests that the caller sends. */
  void spend(int requests) {
    requireRoomFor(requests);
    left -= requests;
  }

  /** Those of the objects that exist. */
  List<StoredObject> find(List<String> keys) {
    return send(keys, key -> table.store().stat(key).stream().toList());
  }

  List<StoredObject> list(List<String> directories) {
    return send(directories, table.store()::list);
  }

  private List<StoredObject> send(List<String> keys, Function<String, List<StoredObject>> request) {
    if (!keys.stream().allMatch(PLAIN_KEY.asMatchPredicate())) {
      throw new FullSweepNeeded();
    }
    spend(keys.size());
    List<StoredObject> found = new ArrayList<>();
    table.environment().fetchEach(keys, request, (key, objects) -> found.addAll(objects));
    return found;
  }
}

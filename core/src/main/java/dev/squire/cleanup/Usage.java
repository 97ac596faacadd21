package dev.squire.cleanup;

import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.TableFile;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which manifests need which files. Manifests are known by their position in {@link
 * History#manifests}. A file lives through a run of versions, so positions are kept as spans.
 */
final class Usage {
  /** In place of a root: a branch inherited the file, from a root that it names only by a path. */
  private static final String ANY_ROOT = "*";

  /** In place of a root: the name must stay, but the file meant may be another of that name. */
  private static final String NO_ROOT = "?";

  private static final class Span {
    final String root;
    final int first;
    int last;

    Span(String root, int position) {
      this.root = root;
      this.first = position;
      this.last = position;
    }

    boolean meets(BitSet positions) {
      int next = positions.nextSetBit(first);
      return next >= 0 && next <= last;
    }
  }

  private final Map<String, List<Span>> spans = new HashMap<>();

  /** Positions must rise from call to call. */
  void add(int position, Manifest manifest) {
    String own = manifest.file().root();
    for (FileReference reference : manifest.files()) {
      FileReference.Base base = reference.base();
      String root = base == null ? own : base.tableRoot() && !own.isEmpty() ? ANY_ROOT : NO_ROOT;
      for (String unit : reference.unitsToKeep()) {
        add(position, unit, root);
        root = NO_ROOT;
      }
    }
  }

  private void add(int position, String unit, String root) {
    List<Span> known = spans.computeIfAbsent(unit, key -> new ArrayList<>(1));
    Span latest = known.isEmpty() ? null : known.get(known.size() - 1);
    if (latest != null && latest.last >= position - 1 && latest.root.equals(root)) {
      latest.last = position;
    } else {
      known.add(new Span(root, position));
    }
  }

  /** Whether one of these manifests needs a file of this name, in whichever root or base. */
  boolean isNeeded(TableFile file, BitSet by) {
    return spansOf(file).anyMatch(span -> span.meets(by));
  }

  /** Whether one of these manifests names this very file, which is thus no write in flight. */
  boolean wasCommitted(TableFile file, BitSet by) {
    return spansOf(file)
        .filter(span -> span.root.equals(file.root()) || span.root.equals(ANY_ROOT))
        .anyMatch(span -> span.meets(by));
  }

  /** Those of these manifests that need a file of this name. */
  IntStream users(TableFile file, BitSet among) {
    return spansOf(file)
        .flatMapToInt(
            span -> among.get(span.first, span.last + 1).stream().map(i -> i + span.first))
        .distinct();
  }

  private Stream<Span> spansOf(TableFile file) {
    return spans.getOrDefault(file.unit(), List.of()).stream();
  }
}

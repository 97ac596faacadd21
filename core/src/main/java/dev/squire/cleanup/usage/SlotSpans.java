package dev.squire.cleanup.usage;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** For each unit of files, the spans of manifests that need it, in about 40 bytes a unit. */
final class SlotSpans {
  /** The manifests in the slots from {@code first} to {@code last} need the unit in this root. */
  record Span(String root, int first, int last) {
    boolean touches(Span other) {
      return root.equals(other.root) && first <= other.last + 1 && other.first <= last + 1;
    }

    Span joinedWith(Span other) {
      return new Span(root, Math.min(first, other.first), Math.max(last, other.last));
    }
  }

  private static final int NONE = 0;

  private final NameIndex units = new NameIndex();
  private final List<String> roots = new ArrayList<>();
  private final Map<String, Integer> rootNumbers = new HashMap<>();

  // Each unit's spans form a linked list, the latest first.
  private final PagedIntArray latestOfUnit = new PagedIntArray();
  private final PagedIntArray earlier = new PagedIntArray();
  private final PagedIntArray rootOf = new PagedIntArray();
  private final PagedIntArray firsts = new PagedIntArray();
  private final PagedIntArray lasts = new PagedIntArray();
  private int count;

  /** Units are numbered from 1 to this. */
  int units() {
    return units.size();
  }

  int unit(NameHash name) {
    return units.add(name);
  }

  /** {@link NameIndex#ABSENT} if it has no number. */
  int find(NameHash name) {
    return units.find(name);
  }

  NameHash name(int unit) {
    return units.name(unit);
  }

  void add(int unit, Span span) {
    int latest = latestOfUnit.get(unit);
    if (latest != NONE && get(latest).touches(span)) {
      set(latest, get(latest).joinedWith(span));
    } else {
      set(++count, span);
      earlier.set(count, latest);
      latestOfUnit.set(unit, count);
    }
  }

  boolean any(int unit, Predicate<Span> test) {
    for (int at = latestOfUnit.get(unit); at != NONE; at = earlier.get(at)) {
      if (test.test(get(at))) {
        return true;
      }
    }
    return false;
  }

  /** The earliest first. */
  List<Span> of(int unit) {
    List<Span> found = new ArrayList<>(1);
    for (int at = latestOfUnit.get(unit); at != NONE; at = earlier.get(at)) {
      found.add(get(at));
    }
    Collections.reverse(found);
    return found;
  }

  private Span get(int at) {
    return new Span(roots.get(rootOf.get(at)), firsts.get(at), lasts.get(at));
  }

  private void set(int at, Span span) {
    if (rootNumbers.putIfAbsent(span.root(), roots.size()) == null) {
      roots.add(span.root());
    }
    rootOf.set(at, requireNonNull(rootNumbers.get(span.root())));
    firsts.set(at, span.first());
    lasts.set(at, span.last());
  }
}

package dev.squire.e2e.soak;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Which rows each version of a table must have, and which it may have, by what its writers were
 * told. Of a change it knows only two heads between which the commit lies, if there was one.
 */
final class RowModel {
  enum Kind {
    APPEND,
    DELETE,
    UPDATE
  }

  /** One attempt at a commit. */
  static final class Change {
    private final Kind kind;
    private final BitSet ids;
    private final long headBefore;
    private long headAfter = UNDER_WAY;
    private boolean acknowledged;

    private Change(Kind kind, BitSet ids, long headBefore) {
      this.kind = kind;
      this.ids = ids;
      this.headBefore = headBefore;
    }

    int firstId() {
      return ids.nextSetBit(0);
    }
  }

  /** A version is made by the commits after {@code from}, up to and with {@code to}. */
  private record Span(long from, long to) {
    boolean surelyHas(Change change) {
      return change.acknowledged && from <= change.headBefore && change.headAfter <= to;
    }

    boolean mayHave(Change change) {
      return change.headBefore < to && from < change.headAfter;
    }
  }

  private static final long UNDER_WAY = Long.MAX_VALUE;

  private final List<Change> changes = new ArrayList<>();

  /** For each version that a restore made, the version that it copies. */
  private final NavigableMap<Long, Long> restores = new TreeMap<>();

  private long head;
  private int nextId;

  /** Gives the rows ids that no others have had. */
  synchronized Change beginAppend(int rows) {
    BitSet ids = new BitSet();
    ids.set(nextId, nextId + rows);
    nextId += rows;
    return begin(Kind.APPEND, ids);
  }

  /** The ids must be under {@link #settledIds}, so that the change comes after their append. */
  synchronized Change begin(Kind kind, BitSet ids) {
    Change change = new Change(kind, ids, head);
    changes.add(change);
    return change;
  }

  /**
   * @param acknowledged if not, the change may have been committed all the same
   * @param headAfter read once none of its requests could land any more
   */
  synchronized void end(Change change, boolean acknowledged, long headAfter) {
    change.acknowledged = acknowledged;
    change.headAfter = headAfter;
    head = Math.max(head, headAfter);
  }

  synchronized void restored(long version, long source) {
    restores.put(version, source);
    head = Math.max(head, version);
  }

  /** No append of an id under this one is under way, or still to come. */
  synchronized int settledIds() {
    return changes.stream()
        .filter(change -> change.kind == Kind.APPEND && change.headAfter == UNDER_WAY)
        .mapToInt(Change::firstId)
        .min()
        .orElse(nextId);
  }

  /** What is wrong with a scan of that version, in a sentence for each kind of fault. */
  synchronized List<String> judge(long version, Scan scan) {
    List<Span> lineage = lineage(version);
    Map<Kind, BitSet> sure = new EnumMap<>(Kind.class);
    Map<Kind, BitSet> possible = new EnumMap<>(Kind.class);
    for (Kind kind : Kind.values()) {
      sure.put(kind, new BitSet());
      possible.put(kind, new BitSet());
    }
    for (Change change : changes) {
      if (lineage.stream().anyMatch(span -> span.surelyHas(change))) {
        sure.get(change.kind).or(change.ids);
      }
      if (lineage.stream().anyMatch(span -> span.mayHave(change))) {
        possible.get(change.kind).or(change.ids);
      }
    }
    BitSet required = without(sure.get(Kind.APPEND), possible.get(Kind.DELETE));
    BitSet notUpdated = without(scan.ids(), scan.updated());
    Map<String, BitSet> faults =
        Map.of(
            "lost", without(required, scan.ids()),
            "doubled", scan.doubled(),
            "not appended", without(scan.ids(), possible.get(Kind.APPEND)),
            "back after a delete", both(scan.ids(), sure.get(Kind.DELETE)),
            "without their update", both(notUpdated, sure.get(Kind.UPDATE)),
            "with a foreign update", without(scan.updated(), possible.get(Kind.UPDATE)),
            "with a foreign label", scan.mislabelled());
    return faults.entrySet().stream()
        .filter(fault -> !fault.getValue().isEmpty())
        .map(
            fault ->
                "Rows %s: %d, from id %d."
                    .formatted(
                        fault.getKey(),
                        fault.getValue().cardinality(),
                        fault.getValue().nextSetBit(0)))
        .sorted()
        .toList();
  }

  private List<Span> lineage(long version) {
    List<Span> spans = new ArrayList<>();
    long last = version;
    for (Map.Entry<Long, Long> restore = restores.floorEntry(last);
        restore != null;
        restore = restores.floorEntry(last)) {
      spans.add(new Span(restore.getKey(), last));
      last = restore.getValue();
    }
    spans.add(new Span(0, last));
    return spans;
  }

  static BitSet without(BitSet ids, BitSet others) {
    BitSet rest = (BitSet) ids.clone();
    rest.andNot(others);
    return rest;
  }

  private static BitSet both(BitSet ids, BitSet others) {
    return without(ids, without(ids, others));
  }
}

package dev.squire.cleanup.usage;

import static java.util.Objects.requireNonNull;

import dev.squire.RefusedException;
import dev.squire.lance.FileKind;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestScan;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which manifests need which files, as far as manifests have been read or cached. Each manifest
 * gets the next slot. A file lives through a run of versions, so its slots are kept as spans.
 *
 * <p>Files are known by their index in the listing.
 */
public final class FileUsage {
  /** In place of a root: a branch inherited the file, from a root that it names only by a path. */
  private static final String ANY_ROOT = "*";

  /** In place of a root: the name must stay, but the file meant may be another of that name. */
  private static final String NO_ROOT = "?";

  /** Some of the manifests that were known when it was made. */
  public static final class Group {
    /** For each slot, how many members come before it. */
    private final int[] before;

    private Group(int[] before) {
      this.before = before;
    }

    private boolean meets(int first, int last) {
      return count(first, last) > 0;
    }

    private int count(int first, int last) {
      return before[last + 1] - before[first];
    }

    private int size() {
      return before[before.length - 1];
    }
  }

  private final SlotSpans spans = new SlotSpans();
  private PagedIntArray unitOfFile = new PagedIntArray();
  private final BitSet sidecars = new BitSet();
  private final int everySidecar = spans.unit(NameHash.of(FileReference.EVERY_SIDECAR.unit()));

  /** Null for a cached manifest that is gone. */
  private final List<@Nullable ManifestFile> slots = new ArrayList<>();

  private final Map<ManifestFile, Integer> slotOf = new HashMap<>();
  private final Map<ManifestFile, RefusedException> missed = new HashMap<>();
  private final Map<VersionId, Instant> commitTimes = new HashMap<>();
  private final Set<FileReference> withBase = new LinkedHashSet<>();

  public FileUsage(List<TableFile> files) {
    useListing(files);
  }

  /** From now on an index means a file of this listing. What is known of manifests stays. */
  public void useListing(List<TableFile> files) {
    unitOfFile = new PagedIntArray();
    sidecars.clear();
    for (int index = 0; index < files.size(); index++) {
      TableFile file = files.get(index);
      if (file.kind().isCollectable()) {
        unitOfFile.set(index, spans.unit(NameHash.of(file.unit())));
        sidecars.set(index, file.kind() == FileKind.BLOB);
      }
    }
  }

  public void add(Manifest manifest) {
    ManifestScan.Listener listener = listener();
    listener.read(manifest.file(), manifest.commitTime());
    listener.needed(manifest.filesToKeep(), 0, 0);
  }

  /** Adds what one scan finds. */
  public ManifestScan.Listener listener() {
    int start = slots.size();
    return new ManifestScan.Listener() {
      @Override
      public void read(ManifestFile file, Optional<Instant> commitTime) {
        assign(reserve(1), file, commitTime);
      }

      @Override
      public void needed(List<FileReference> files, int first, int last) {
        files.forEach(file -> add(file, start + first, start + last));
      }

      @Override
      public void missed(ManifestFile file, RefusedException why) {
        missed.put(file, why);
      }
    };
  }

  private void add(FileReference reference, int first, int last) {
    String own = requireNonNull(slots.get(first)).root();
    FileReference.Base base = reference.base();
    String root = base == null ? own : base.tableRoot() && !own.isEmpty() ? ANY_ROOT : NO_ROOT;
    for (String unit : reference.unitsToKeep()) {
      spans.add(spans.unit(NameHash.of(unit)), new SlotSpans.Span(root, first, last));
      root = NO_ROOT;
    }
    if (base != null) {
      withBase.add(reference);
    }
  }

  /** Returns the first of some new slots, whose spans mean nothing until they are assigned. */
  int reserve(int count) {
    for (int i = 0; i < count; i++) {
      slots.add(null);
    }
    return slots.size() - count;
  }

  void assign(int slot, ManifestFile file, Optional<Instant> commitTime) {
    slots.set(slot, file);
    slotOf.put(file, slot);
    if (file.kind() == ManifestFile.Kind.ATTACHED) {
      commitTime.ifPresent(time -> commitTimes.put(file.id(), time));
    }
  }

  SlotSpans spans() {
    return spans;
  }

  int slotOf(ManifestFile known) {
    return requireNonNull(slotOf.get(known));
  }

  public boolean knows(ManifestFile manifest) {
    return slotOf.containsKey(manifest);
  }

  public boolean isUntried(ManifestFile manifest) {
    return !knows(manifest) && !missed.containsKey(manifest);
  }

  /**
   * @throws RefusedException if one is unknown though it was asked for: it is damaged, or has gone
   */
  public void requireNoneMissed(List<ManifestFile> manifests) {
    for (ManifestFile manifest : manifests) {
      RefusedException why = missed.get(manifest);
      if (why != null) {
        throw why;
      }
    }
  }

  public Map<VersionId, Instant> commitTimes() {
    return commitTimes;
  }

  /** The references that point at another root than their manifest's, in those that were read. */
  public Set<FileReference> withBase() {
    return withBase;
  }

  /** Leaves out those that are unknown. */
  public Group group(Collection<ManifestFile> manifests) {
    int[] before = new int[slots.size() + 1];
    manifests.stream().filter(this::knows).forEach(manifest -> before[slotOf(manifest) + 1] = 1);
    for (int slot = 0; slot < slots.size(); slot++) {
      before[slot + 1] += before[slot];
    }
    return new Group(before);
  }

  /** The same for all files that stay or go together; {@link NameIndex#ABSENT} if it never goes. */
  public int unit(int file) {
    return unitOfFile.get(file);
  }

  /** As {@link #unit(int)}, by the unit's name; {@link NameIndex#ABSENT} if it has not been met. */
  public int unit(String name) {
    return spans.find(NameHash.of(name));
  }

  /** The units that one of these manifests names. */
  public BitSet unitsNeeded(Group by) {
    BitSet needed = new BitSet();
    for (int unit = 1; unit <= spans.units(); unit++) {
      needed.set(unit, spans.any(unit, span -> by.meets(span.first(), span.last())));
    }
    return needed;
  }

  /** Whether each of these manifests names the unit. */
  public boolean isNeededByAll(int unit, Group by) {
    List<SlotSpans.Span> all = spans.of(unit);
    all.sort(Comparator.comparingInt(SlotSpans.Span::first));
    int users = 0;
    int uncounted = 0; // Spans can overlap.
    for (SlotSpans.Span span : all) {
      if (span.last() >= uncounted) {
        users += by.count(Math.max(uncounted, span.first()), span.last());
        uncounted = span.last() + 1;
      }
    }
    return users == by.size();
  }

  /** One of these manifests that names the unit, and the same for most units that end together. */
  public ManifestFile lastUser(int unit, Group among) {
    int last =
        spans.of(unit).stream()
            .flatMapToInt(
                span ->
                    IntStream.iterate(span.last(), slot -> slot >= span.first(), slot -> slot - 1)
                        .filter(slot -> among.meets(slot, slot))
                        .limit(1))
            .max()
            .orElseThrow();
    return requireNonNull(slots.get(last));
  }

  /** Whether one of these manifests needs a file of this name, in whichever root or base. */
  public boolean isNeeded(int file, Group by) {
    Predicate<SlotSpans.Span> met = span -> by.meets(span.first(), span.last());
    return spans.any(unit(file), met) || (sidecars.get(file) && spans.any(everySidecar, met));
  }

  /** Whether one of these manifests names this very file, which is thus no write in flight. */
  public boolean wasCommitted(int file, String root, Group by) {
    return spans.any(
        unit(file),
        span ->
            (span.root().equals(root) || span.root().equals(ANY_ROOT))
                && by.meets(span.first(), span.last()));
  }

  /** Whether a manifest that was written before this time needs a file of this name. */
  public boolean wasNeededBefore(int file, Instant time) {
    return spans.any(
        unit(file),
        span -> {
          ManifestFile first = slots.get(span.first());
          Instant written = first == null ? null : first.object().modified();
          return written != null && written.isBefore(time);
        });
  }

  /** The one manifest that needs a file of this name. Empty if none does, or several may. */
  public Optional<ManifestFile> soleUser(int file) {
    List<SlotSpans.Span> all = spans.of(unit(file));
    if (all.isEmpty() || (sidecars.get(file) && !spans.of(everySidecar).isEmpty())) {
      return Optional.empty();
    }
    int slot = all.get(0).first();
    return all.stream().allMatch(span -> span.first() == slot && span.last() == slot)
        ? Optional.ofNullable(slots.get(slot))
        : Optional.empty();
  }

  /** Those of these manifests that need a file of this name. */
  public Stream<ManifestFile> users(int file, Group among) {
    List<SlotSpans.Span> wholesale = sidecars.get(file) ? spans.of(everySidecar) : List.of();
    return Stream.concat(spans.of(unit(file)).stream(), wholesale.stream())
        .flatMapToInt(span -> IntStream.rangeClosed(span.first(), span.last()))
        .filter(slot -> among.meets(slot, slot))
        .mapToObj(slot -> requireNonNull(slots.get(slot)));
  }
}

package dev.squire.cleanup.explain;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.squire.cleanup.explain.FileStatus.State;
import dev.squire.cleanup.plan.CleanupPlan;
import dev.squire.cleanup.plan.GarbageFile;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.retention.Reason;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Explains each object of a table in the terms of a plan. */
public final class FileExplainer {
  private static final int MOST_REASONS = 20;

  private final FileUsage usage;
  private final List<TableFile> files;
  private final BitSet garbage = new BitSet();

  /** Why each manifest stays, by its key. */
  private final Map<String, List<Reason>> reasons = new HashMap<>();

  private final Map<State, FileUsage.Group> manifestsIn = new EnumMap<>(State.class);

  private final Map<String, State> copies = new HashMap<>();
  private final FileUsage.Group waiting;

  private FileExplainer(CleanupPlan plan) {
    this.usage = plan.inputs().usage();
    this.files = plan.inputs().files();
    int index = 0;
    for (GarbageFile next : plan.garbage()) { // They are in the order of the listing.
      while (!files.get(index).equals(next.file())) {
        index++;
      }
      garbage.set(index);
    }
    List<ManifestFile> manifests = plan.inputs().history().manifests();
    manifests.forEach(
        file -> reasons.put(file.key(), List.of(Reason.of(Reason.Rule.OUTSIDE_HISTORY))));
    plan.verdicts().forEach(verdict -> reasons.put(verdict.manifest().key(), verdict.reasons()));
    manifests.stream()
        .collect(groupingBy(file -> stateOf(reasonsFor(file))))
        .forEach((state, members) -> manifestsIn.put(state, usage.group(members)));
    plan.ending().copies().forEach(copy -> copies.put(copy.key(), State.GARBAGE));
    plan.stayingCopies().forEach(copy -> copies.put(copy.key(), State.WAITING));
    this.waiting =
        usage.group(
            LazyLists.joined(
                plan.stayingCopies(),
                plan.settings().hasUndoWindow() ? plan.expired() : List.of()));
  }

  /** In the order of their keys. Each is explained when it is asked for. */
  public static List<FileStatus> of(CleanupPlan plan) {
    List<TableFile> files = plan.inputs().files();
    int[] order =
        IntStream.range(0, files.size())
            .boxed()
            .sorted(comparing(index -> files.get(index).key()))
            .mapToInt(index -> index)
            .toArray();
    return LazyLists.of(order, new FileExplainer(plan)::explain);
  }

  private List<Reason> reasonsFor(ManifestFile manifest) {
    return requireNonNull(reasons.get(manifest.key()));
  }

  private static State stateOf(List<Reason> reasons) {
    if (reasons.isEmpty()) {
      return State.GARBAGE;
    }
    if (reasons.stream().anyMatch(reason -> reason.rule() == Reason.Rule.HEAD)) {
      return State.HEAD;
    }
    return reasons.stream().allMatch(reason -> reason.rule() == Reason.Rule.PIN)
        ? State.PINNED
        : State.RETAINED;
  }

  private FileStatus explain(int index) {
    TableFile file = files.get(index);
    List<Reason> own = reasons.get(file.key());
    if (own != null) {
      return status(file, stateOf(own), own.stream());
    }
    if (file.kind().isCollectable()) {
      for (State state : List.of(State.HEAD, State.RETAINED, State.PINNED)) {
        FileUsage.Group manifests = manifestsIn.get(state);
        if (manifests != null && usage.isNeeded(index, manifests)) {
          return status(
              file,
              state,
              usage.users(index, manifests).flatMap(user -> reasonsFor(user).stream()));
        }
      }
      if (usage.isNeeded(index, waiting)) {
        return status(file, State.WAITING, Stream.of());
      }
      State spared = DirectoryLayout.hasFreeName(file) ? State.UNKNOWN : State.TOO_YOUNG;
      return status(file, garbage.get(index) ? State.GARBAGE : spared, Stream.of());
    }
    State state =
        switch (file.kind()) {
          case MANIFEST -> State.TOO_YOUNG; // Committed while the table was being listed.
          case MANAGED_BLOB, ROW_MAP -> State.UNTRACKED;
          case UNKNOWN -> State.UNKNOWN;
          default -> copies.getOrDefault(file.key(), State.METADATA);
        };
    return status(file, state, Stream.of());
  }

  private static FileStatus status(TableFile file, State state, Stream<Reason> reasons) {
    return new FileStatus(
        file,
        state,
        state == State.HEAD ? List.of() : reasons.distinct().limit(MOST_REASONS).toList());
  }
}

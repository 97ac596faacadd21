package dev.squire.cleanup;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.squire.cleanup.FileStatus.State;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.retention.Reason;
import dev.squire.retention.Verdict;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Explains each object of a table in the terms of a plan. */
final class FileStatuses {
  private static final int MOST_REASONS = 20;

  private final Usage usage;
  private final Set<TableFile> garbage;
  private final Map<String, Integer> positions = new HashMap<>();
  private final List<List<Reason>> reasons = new ArrayList<>();
  private final Map<State, BitSet> manifestsIn = new EnumMap<>(State.class);

  private FileStatuses(CleanupPlan plan) {
    this.usage = plan.survey().usage();
    this.garbage = plan.garbage().stream().map(Garbage::file).collect(toSet());
    Map<ManifestFile, List<Reason>> verdicts =
        plan.verdicts().stream().collect(toMap(Verdict::manifest, Verdict::reasons));
    for (ManifestFile manifest : plan.survey().history().manifests()) {
      int position = reasons.size();
      List<Reason> why =
          verdicts.getOrDefault(manifest, List.of(Reason.of(Reason.Rule.OUTSIDE_HISTORY)));
      positions.put(manifest.key(), position);
      reasons.add(why);
      manifestsIn.computeIfAbsent(stateOf(why), state -> new BitSet()).set(position);
    }
  }

  static List<FileStatus> of(CleanupPlan plan) {
    return plan.survey().files().stream().map(new FileStatuses(plan)::explain).toList();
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

  private FileStatus explain(TableFile file) {
    Integer position = positions.get(file.key());
    if (position != null) {
      return status(file, stateOf(reasons.get(position)), IntStream.of(position));
    }
    if (file.kind().isCollectable()) {
      for (State state : List.of(State.HEAD, State.RETAINED, State.PINNED)) {
        BitSet manifests = manifestsIn.get(state);
        if (manifests != null && usage.isNeeded(file, manifests)) {
          return status(file, state, usage.users(file, manifests));
        }
      }
      return status(file, garbage.contains(file) ? State.GARBAGE : State.TOO_YOUNG, IntStream.of());
    }
    State state =
        switch (file.kind()) {
          case MANIFEST -> State.TOO_YOUNG; // Committed while the table was being listed.
          case UNKNOWN -> State.UNKNOWN;
          default -> State.METADATA;
        };
    return status(file, state, IntStream.of());
  }

  private FileStatus status(TableFile file, State state, IntStream users) {
    return new FileStatus(
        file,
        state,
        state == State.HEAD
            ? List.of()
            : users
                .boxed()
                .flatMap(i -> reasons.get(i).stream())
                .distinct()
                .limit(MOST_REASONS)
                .toList());
  }
}

package dev.squire.cleanup.plan;

import dev.squire.cleanup.usage.NameIndex;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.report.RunReports;
import dev.squire.retention.Verdict;
import dev.squire.time.Durations;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * What a cleanup would do to a table as it was at one time. A value: running it changes nothing.
 */
public final class CleanupPlan {
  private final PlanInputs inputs;
  private final CleanupSettings settings;
  private final List<Verdict> verdicts;
  private final List<ManifestFile> surviving;
  private final UndoWindow ending;
  private final BitSet garbageInInputs;
  private final List<GarbageFile> garbage;
  private final List<TableFile> tooYoung;
  private final List<TableFile> orphans;

  CleanupPlan(
      PlanInputs inputs,
      CleanupSettings settings,
      List<Verdict> verdicts,
      List<ManifestFile> surviving,
      UndoWindow ending,
      BitSet garbageInInputs,
      List<GarbageFile> garbage,
      List<TableFile> tooYoung,
      List<TableFile> orphans) {
    this.inputs = inputs;
    this.settings = settings;
    this.verdicts = verdicts;
    this.surviving = surviving;
    this.ending = ending;
    this.garbageInInputs = garbageInInputs;
    this.garbage = garbage;
    this.tooYoung = tooYoung;
    this.orphans = orphans;
  }

  /** Every version of every branch, with the reasons for which it stays. */
  public List<Verdict> verdicts() {
    return verdicts;
  }

  public List<ManifestFile> expired() {
    return verdicts.stream().filter(verdict -> !verdict.kept()).map(Verdict::manifest).toList();
  }

  public List<GarbageFile> garbage() {
    return garbage;
  }

  /** The indexes in the inputs of the files that could become garbage, and are not yet. */
  BitSet stayingFiles() {
    BitSet staying = new BitSet();
    for (int index = 0; index < inputs.files().size(); index++) {
      staying.set(index, inputs.usage().unit(index) != NameIndex.ABSENT);
    }
    staying.andNot(garbageInInputs);
    return staying;
  }

  /** The indexes in {@link #garbage} of the files that a run would delete itself. */
  public BitSet dueInThisRun() {
    BitSet due = new BitSet();
    for (int i = 0; i < garbage.size(); i++) {
      due.set(
          i,
          settings.waitsToSettle() || garbage.get(i).hasSettled(settings.settle(), inputs.now()));
    }
    return due;
  }

  /** The files at these indexes of {@link #garbage}. */
  public List<TableFile> filesOf(BitSet indexes) {
    return LazyLists.of(indexes, index -> garbage.get(index).file());
  }

  /** Detached and staging manifests included. */
  public List<ManifestFile> surviving() {
    return surviving;
  }

  /** The part of the undo window that goes. */
  public UndoWindow ending() {
    return ending;
  }

  /** The copies in the undo window that stay there. */
  public List<ManifestFile> stayingCopies() {
    return inputs.window().without(ending).copies();
  }

  /** The files that no surviving manifest needs, but whose manifest may be yet to come. */
  List<TableFile> tooYoung() {
    return tooYoung;
  }

  /**
   * Those of {@link #tooYoung} that are old by their own time, and wait in {@link OrphanRecord}.
   */
  public List<TableFile> orphans() {
    return orphans;
  }

  /** Whether it acts on the finding that no surviving manifest needs some file. */
  boolean judgesFiles() {
    return !garbage.isEmpty() || !orphans.isEmpty();
  }

  public List<String> warnings() {
    List<String> warnings = new ArrayList<>(inputs.metadataClaims().warnings());
    warnings.addAll(inputs.retention().warnings());
    if (settings.endsUndoWindow() && !stayingCopies().isEmpty()) {
      warnings.add(
          "The undo window was not ended, since the pin of an undo holds it open. Run 'squire pins' to see that pin, and to release it.");
    }
    if (!orphans.isEmpty()) {
      warnings.add(
          "No version names %d old files, such as %s. A copy of the table may be under way, so they go only %s after a cleanup has first found them."
              .formatted(
                  orphans.size(), orphans.get(0).key(), Durations.format(settings.orphanWait())));
    }
    return warnings;
  }

  public PlanInputs inputs() {
    return inputs;
  }

  public CleanupSettings settings() {
    return settings;
  }

  public List<String> abandonedReports() {
    if (inputs.history().hasStaging()) {
      return List.of(); // Among them may be the marker which shows that it is Squire's.
    }
    return inputs.files().stream()
        .filter(file -> RunReports.isAbandoned(file.object(), inputs.now()))
        .map(TableFile::key)
        .toList();
  }

  /** Whether the {@link OrphanRecord} must be stored anew. A routine run has looked for none. */
  public boolean changesOrphans() {
    return !inputs.isRoutine() && !inputs.orphans().areExactly(orphans);
  }

  public boolean hasWork() {
    return !expired().isEmpty()
        || !ending.isEmpty()
        || !garbage.isEmpty()
        || !inputs.sweeps().keys().isEmpty()
        || !abandonedReports().isEmpty()
        || changesOrphans()
        || !inputs.retention().staleKeys(inputs.now()).isEmpty();
  }
}

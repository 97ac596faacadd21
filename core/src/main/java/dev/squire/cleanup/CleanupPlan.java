package dev.squire.cleanup;

import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.retention.Verdict;
import dev.squire.run.RunReports;
import dev.squire.time.Durations;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * What a cleanup would do to a table as it was at one time. A value: running it changes nothing.
 */
final class CleanupPlan {
  private final Survey survey;
  private final CleanupPolicy policy;
  private final List<Verdict> verdicts;
  private final List<ManifestFile> surviving;
  private final List<Garbage> garbage;
  private final List<TableFile> tooYoung;
  private final List<TableFile> orphans;

  CleanupPlan(
      Survey survey,
      CleanupPolicy policy,
      List<Verdict> verdicts,
      List<ManifestFile> surviving,
      List<Garbage> garbage,
      List<TableFile> tooYoung,
      List<TableFile> orphans) {
    this.survey = survey;
    this.policy = policy;
    this.verdicts = verdicts;
    this.surviving = surviving;
    this.garbage = garbage;
    this.tooYoung = tooYoung;
    this.orphans = orphans;
  }

  /** Every version of every branch, with the reasons for which it stays. */
  List<Verdict> verdicts() {
    return verdicts;
  }

  List<ManifestFile> expired() {
    return verdicts.stream().filter(verdict -> !verdict.kept()).map(Verdict::manifest).toList();
  }

  List<Garbage> garbage() {
    return garbage;
  }

  /** What a run would report if nothing changed under it. */
  CleanupReport preview() {
    BitSet due = new BitSet();
    BitSet deferred = new BitSet();
    for (int i = 0; i < garbage.size(); i++) {
      boolean now =
          policy.waitsToSettle() || garbage.get(i).hasSettled(policy.settle(), survey.now());
      (now ? due : deferred).set(i);
    }
    return new CleanupReport(verdicts, expired(), filesOf(due), filesOf(deferred), warnings());
  }

  /** The files at these indexes of {@link #garbage}. */
  List<TableFile> filesOf(BitSet indexes) {
    return Views.of(indexes, index -> garbage.get(index).file());
  }

  /** Detached and staging manifests included. */
  List<ManifestFile> surviving() {
    return surviving;
  }

  /** The files that no surviving manifest needs, but whose manifest may be yet to come. */
  List<TableFile> tooYoung() {
    return tooYoung;
  }

  /** Those of {@link #tooYoung} that are old by their own time, and wait in {@link Orphans}. */
  List<TableFile> orphans() {
    return orphans;
  }

  /** Whether it acts on the finding that no surviving manifest needs some file. */
  boolean judgesFiles() {
    return !garbage.isEmpty() || !orphans.isEmpty();
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>(survey.floors().warnings());
    warnings.addAll(survey.marks().warnings());
    if (!orphans.isEmpty()) {
      warnings.add(
          "No version names %d old files, such as %s. A copy of the table may be under way, so they go only %s after a cleanup has first found them."
              .formatted(
                  orphans.size(), orphans.get(0).key(), Durations.format(policy.orphanWait())));
    }
    return warnings;
  }

  Survey survey() {
    return survey;
  }

  CleanupPolicy policy() {
    return policy;
  }

  List<String> abandonedReports() {
    if (survey.history().hasStaging()) {
      return List.of(); // Among them may be the marker which shows that it is Squire's.
    }
    return survey.files().stream()
        .filter(file -> RunReports.isAbandoned(file.object(), survey.now()))
        .map(TableFile::key)
        .toList();
  }

  boolean hasWork() {
    return !expired().isEmpty()
        || !garbage.isEmpty()
        || !survey.sweeps().keys().isEmpty()
        || !abandonedReports().isEmpty()
        || !survey.orphans().areExactly(orphans)
        || !survey.marks().litter(survey.now()).isEmpty();
  }
}

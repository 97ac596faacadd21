package dev.squire.cleanup;

import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.retention.Verdict;
import dev.squire.run.RunReports;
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

  CleanupPlan(
      Survey survey,
      CleanupPolicy policy,
      List<Verdict> verdicts,
      List<ManifestFile> surviving,
      List<Garbage> garbage,
      List<TableFile> tooYoung) {
    this.survey = survey;
    this.policy = policy;
    this.verdicts = verdicts;
    this.surviving = surviving;
    this.garbage = garbage;
    this.tooYoung = tooYoung;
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
    return new CleanupReport(
        verdicts, expired(), filesOf(due), filesOf(deferred), survey.floors().warnings());
  }

  /** The files at these indexes of {@link #garbage}. */
  List<TableFile> filesOf(BitSet indexes) {
    return Views.of(indexes, index -> garbage.get(index).file());
  }

  /** Detached and staging manifests included. */
  List<ManifestFile> surviving() {
    return surviving;
  }

  /** The files that no surviving manifest needs, but that may be writes in flight. */
  List<TableFile> tooYoung() {
    return tooYoung;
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
        || !survey.marks().litter(survey.tableId(), survey.now()).isEmpty();
  }
}

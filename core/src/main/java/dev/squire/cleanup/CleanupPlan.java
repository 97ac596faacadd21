package dev.squire.cleanup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.mapping;

import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.retention.Verdict;
import dev.squire.run.RunReports;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a cleanup would do to a table as it was at one time. A value: running it changes nothing.
 */
public final class CleanupPlan {
  private final Survey survey;
  private final CleanupPolicy policy;
  private final Floors floors;
  private final List<Verdict> verdicts;
  private final List<Garbage> garbage;

  CleanupPlan(
      Survey survey,
      CleanupPolicy policy,
      Floors floors,
      List<Verdict> verdicts,
      List<Garbage> garbage) {
    this.survey = survey;
    this.policy = policy;
    this.floors = floors;
    this.verdicts = List.copyOf(verdicts);
    this.garbage = List.copyOf(garbage);
  }

  /** Every version of every branch, with the reasons for which it stays. */
  public List<Verdict> verdicts() {
    return verdicts;
  }

  public List<ManifestFile> expired() {
    return verdicts.stream().filter(verdict -> !verdict.kept()).map(Verdict::manifest).toList();
  }

  public List<Garbage> garbage() {
    return garbage;
  }

  /** What a run would report if nothing changed under it. */
  public CleanupReport preview() {
    Map<Boolean, List<TableFile>> due =
        garbage.stream()
            .collect(
                Collectors.partitioningBy(
                    file ->
                        policy.waitsToSettle() || file.hasSettled(policy.settle(), survey.now()),
                    mapping(Garbage::file, Collectors.toList())));
    return new CleanupReport(
        verdicts,
        expired(),
        requireNonNull(due.get(true)),
        requireNonNull(due.get(false)),
        floors.warnings());
  }

  /** Every object of the table, and why it is there. */
  public List<FileStatus> files() {
    return FileStatuses.of(this);
  }

  /** The files that versions need from outside the table, such as a shallow clone's source. */
  public List<FileReference> borrowedFiles() {
    FileLocator locator = new FileLocator(survey.uri(), survey.files(), survey.history());
    return survey.withBase().stream()
        .filter(file -> locator.directoryInBase(file).isEmpty())
        .toList();
  }

  Survey survey() {
    return survey;
  }

  CleanupPolicy policy() {
    return policy;
  }

  Floors floors() {
    return floors;
  }

  List<String> abandonedReports() {
    return survey.files().stream()
        .filter(file -> RunReports.isAbandoned(file.object(), survey.now()))
        .map(TableFile::key)
        .toList();
  }

  boolean hasWork() {
    return !expired().isEmpty()
        || !garbage.isEmpty()
        || !survey.sweeps().isEmpty()
        || !abandonedReports().isEmpty()
        || !survey.marks().litter(survey.tableId(), survey.now()).isEmpty();
  }
}

package dev.squire.cleanup;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.squire.RefusedException;
import dev.squire.lance.Branch;
import dev.squire.lance.FileKind;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.retention.Claim;
import dev.squire.retention.Retention;
import dev.squire.retention.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Turns a survey and a policy into a plan. It touches no store and reads no clock. */
final class Planner {
  private final Survey survey;
  private final CleanupPolicy policy;
  private final BitSet surviving = new BitSet();
  private final BitSet expiring = new BitSet();

  /** For each root, when its newest expiring manifest was written. */
  private final Map<String, Instant> newestExpiring = new HashMap<>();

  private Planner(Survey survey, CleanupPolicy policy, List<Verdict> verdicts) {
    this.survey = survey;
    this.policy = policy;
    Set<ManifestFile> expired =
        verdicts.stream()
            .filter(verdict -> !verdict.kept())
            .map(Verdict::manifest)
            .collect(toSet());
    List<ManifestFile> manifests = survey.history().manifests();
    for (int position = 0; position < manifests.size(); position++) {
      (expired.contains(manifests.get(position)) ? expiring : surviving).set(position);
    }
    for (ManifestFile file : expired) {
      newestExpiring.merge(
          file.root(), requireNonNull(file.object().modified()), (a, b) -> a.isAfter(b) ? a : b);
    }
  }

  static CleanupPlan plan(Survey survey, CleanupPolicy policy, Floors floors) {
    History history = survey.history();
    List<Claim> claims = Claims.of(history, survey.marks().pins(), survey.tableId(), survey.now());
    claims.addAll(floors.claims());
    List<Verdict> verdicts = new ArrayList<>();
    for (List<ManifestFile> chain : history.chains().values()) {
      verdicts.addAll(
          Retention.judge(chain, policy.keep(), claims, survey.commitTimes(), survey.now()));
    }
    Planner planner = new Planner(survey, policy, verdicts);
    planner.requireSurvivorsKnown();
    return new CleanupPlan(survey, policy, floors, verdicts, planner.garbage());
  }

  private void requireSurvivorsKnown() {
    History history = survey.history();
    for (int position : surviving.stream().toArray()) {
      ManifestFile file = history.manifests().get(position);
      if (survey.vanished().contains(file)) {
        throw Table.vanished(file);
      }
    }
    for (Branch branch : history.refs().branches()) {
      if (history.head(branch.name()).isEmpty()) {
        throw new RefusedException(
            "BranchUnreadable",
            "Branch '%s' has a record but no manifest, so what it needs is unknown. Restore its directory under tree/, or delete the branch."
                .formatted(branch.name()));
      }
    }
  }

  private List<Garbage> garbage() {
    List<TableFile> unneeded =
        survey.files().stream()
            .filter(file -> file.kind().isCollectable())
            .filter(file -> !survey.usage().isNeeded(file, surviving))
            .toList();
    // An index that is still being built has old files and new ones, and needs them all.
    Set<String> youngUnits =
        unneeded.stream()
            .filter(file -> !file.object().hasAged(policy.orphanAge(), survey.now()))
            .map(TableFile::unit)
            .collect(toSet());
    Map<String, Sweep.Entry> inherited = inheritedEntries();

    List<Garbage> garbage = new ArrayList<>();
    for (TableFile file : unneeded) {
      if (file.object().modified() == null) {
        continue;
      }
      Sweep.Entry entry = inherited.get(file.key());
      if (entry != null && entry.etag().equals(file.object().etag())) {
        boolean stillUnneeded =
            survey.vanished().isEmpty() && !survey.usage().isNeeded(file, expiring);
        garbage.add(new Garbage(file, stillUnneeded ? entry.unneededSince() : null));
      } else if (survey.usage().wasCommitted(file, expiring)
          || !youngUnits.contains(file.unit())
          || isOvertakenTransaction(file)) {
        garbage.add(new Garbage(file, null));
      }
    }
    return garbage;
  }

  /** What earlier runs left to do. Where two name a file, the one that knows less counts. */
  private Map<String, Sweep.Entry> inheritedEntries() {
    Comparator<Sweep.Entry> byWait =
        comparing(entry -> Objects.requireNonNullElse(entry.unneededSince(), Instant.MAX));
    Map<String, Sweep.Entry> entries = new HashMap<>();
    for (Sweep sweep : survey.sweeps()) {
      if (!sweep.tableId().equals(survey.tableId())) {
        continue;
      }
      boolean watched = Continuity.holdsSince(sweep.heads(), survey.history());
      for (Sweep.Entry entry : sweep.entries()) {
        entries.merge(
            entry.key(),
            watched ? entry : new Sweep.Entry(entry.key(), entry.etag(), null),
            java.util.function.BinaryOperator.maxBy(byWait));
      }
    }
    return entries;
  }

  /** A commit attempt that is older than an expired version has long since failed. */
  private boolean isOvertakenTransaction(TableFile file) {
    Instant overtaken = newestExpiring.get(file.root());
    return file.kind() == FileKind.TRANSACTION
        && overtaken != null
        && requireNonNull(file.object().modified()).isBefore(overtaken);
  }
}

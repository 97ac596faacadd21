package dev.squire.cleanup.plan;

import static java.util.Objects.requireNonNull;

import dev.squire.RefusedException;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.cleanup.usage.NameIndex;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.Branch;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.FileKind;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.TableFile;
import dev.squire.retention.Claim;
import dev.squire.retention.Reason;
import dev.squire.retention.Retention;
import dev.squire.retention.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns the inputs and the settings into a plan, from the manifests loaded so far. It touches no
 * store and reads no clock.
 */
final class CleanupPlanner {
  private final PlanInputs inputs;
  private final FileUsage usage;
  private final CleanupSettings settings;
  private final List<Verdict> verdicts;
  private final List<ManifestFile> surviving;
  private final List<ManifestFile> expiring;
  private final UndoWindow ending;

  /** The manifests that keep their files: those that survive, and those that are to wait. */
  private final List<ManifestFile> keeping;

  /** The manifests that go for good. They show that their files are no writes in flight. */
  private final List<ManifestFile> leaving;

  private final Function<TableFile, Optional<GarbageFile>> inherited;

  /** For each root, when its newest expiring manifest was written. */
  private final Map<String, Instant> newestExpiring = new HashMap<>();

  /** The inputs must hold every commit time, if the policy uses them. */
  CleanupPlanner(PlanInputs inputs, CleanupSettings settings) {
    this.inputs = inputs;
    this.usage = inputs.usage();
    this.settings = settings;
    this.verdicts = judge(inputs, settings);
    this.expiring = verdicts.stream().filter(v -> !v.kept()).map(Verdict::manifest).toList();
    Set<ManifestFile> expired = new HashSet<>(expiring);
    this.surviving =
        inputs.history().manifests().stream().filter(file -> !expired.contains(file)).toList();
    this.inherited = inputs.sweeps().garbageIn(inputs.history());
    this.ending = ending(inputs, settings);
    List<ManifestFile> staying =
        LazyLists.joined(surviving, inputs.window().without(ending).copies());
    this.keeping = settings.hasUndoWindow() ? LazyLists.joined(staying, expiring) : staying;
    this.leaving =
        settings.hasUndoWindow() ? ending.copies() : LazyLists.joined(expiring, ending.copies());
    inputs.history().chains().values().forEach(chain -> noteNewestExpiring(chain, expired));
    requireEveryBranch();
  }

  private static UndoWindow ending(PlanInputs inputs, CleanupSettings settings) {
    return UndoWindow.isHeldOpen(inputs.retention().pins(), inputs.now())
        ? UndoWindow.EMPTY
        : inputs.window().where(entry -> settings.endsUndoWindow() || entry.hasEnded(inputs.now()));
  }

  /** An undo writes a manifest again, so none counts as younger than one that follows it. */
  private void noteNewestExpiring(List<ManifestFile> chain, Set<ManifestFile> expired) {
    Instant earliest = Instant.MAX;
    for (int i = chain.size() - 1; i >= 0; i--) {
      ManifestFile file = chain.get(i);
      Instant written = file.object().modified();
      earliest = written != null && written.isBefore(earliest) ? written : earliest;
      if (written != null && expired.contains(file)) {
        newestExpiring.put(file.root(), earliest);
        return;
      }
    }
  }

  private static List<Verdict> judge(PlanInputs inputs, CleanupSettings settings) {
    History history = inputs.history();
    List<Claim> claims = inputs.retention().claims(inputs.now());
    claims.addAll(inputs.metadataClaims().claims());
    List<Verdict> verdicts = new ArrayList<>();
    for (List<ManifestFile> chain : history.chains().values()) {
      verdicts.addAll(
          Retention.judge(
              chain, settings.keep(), claims, inputs.usage().commitTimes(), inputs.now()));
    }
    List<Reason> unaffected = List.of(new Reason(Reason.Rule.WITHIN, "unaffected"));
    verdicts.replaceAll(
        verdict ->
            verdict.kept() || settings.removable().test(verdict.manifest())
                ? verdict
                : new Verdict(verdict.manifest(), unaffected));
    return List.copyOf(verdicts);
  }

  /** Detached and staging manifests included. */
  List<ManifestFile> surviving() {
    return surviving;
  }

  List<ManifestFile> expiring() {
    return expiring;
  }

  List<ManifestFile> endingCopies() {
    return ending.copies();
  }

  List<ManifestFile> keeping() {
    return keeping;
  }

  List<ManifestFile> leaving() {
    return leaving;
  }

  /** If not, nothing that the unknown manifests could say would change that. */
  boolean mayRemoveAnything() {
    return !expiring.isEmpty() || draft().judgesFiles();
  }

  /**
   * @throws RefusedException if a surviving manifest could not be read
   */
  CleanupPlan plan() {
    usage.requireNoneMissed(keeping);
    CleanupPlan plan = draft();
    if ((!expiring.isEmpty() || plan.judgesFiles()) && !keeping.stream().allMatch(usage::knows)) {
      throw new IllegalStateException("Nothing may go while a surviving manifest is unknown.");
    }
    return plan;
  }

  private void requireEveryBranch() {
    History history = inputs.history();
    for (Branch branch : history.refs().branches()) {
      if (history.head(branch.name()).isEmpty()) {
        throw new RefusedException(
            "BranchUnreadable",
            "Branch '%s' has a record but no manifest, so what it needs is unknown. Restore its directory under tree/, or delete the branch."
                .formatted(branch.name()));
      }
    }
  }

  private CleanupPlan draft() {
    List<TableFile> files = inputs.files();
    BitSet unneeded = unneeded();
    // An index that is still being built has old files and new ones, and needs them all.
    BitSet youngUnits = new BitSet();
    unneeded.stream()
        .filter(index -> !files.get(index).object().hasAged(settings.orphanAge(), inputs.now()))
        .forEach(index -> youngUnits.set(usage.unit(index)));
    FileUsage.Group leavingGroup = usage.group(leaving);
    boolean knowsAll = leaving.stream().allMatch(usage::knows);

    BitSet garbage = new BitSet();
    BitSet tooYoung = new BitSet();
    BitSet orphans = new BitSet();
    @Nullable Instant[] since = new Instant[files.size()];
    for (int index = unneeded.nextSetBit(0); index >= 0; index = unneeded.nextSetBit(index + 1)) {
      TableFile file = files.get(index);
      if (file.object().modified() == null) {
        continue;
      }
      Optional<GarbageFile> recorded = inherited.apply(file);
      if (recorded.isPresent() && knowsAll && !usage.isNeeded(index, leavingGroup)) {
        since[index] = recorded.get().unneededSince();
      }
      // Only a full sweep has seen that the heads are whole, and keeps the record of orphans.
      boolean old =
          !inputs.isRoutine()
              && !youngUnits.get(usage.unit(index))
              && !DirectoryLayout.hasFreeName(file);
      boolean goes =
          recorded.isPresent()
              || usage.wasCommitted(index, file.root(), leavingGroup)
              || (old && inputs.orphans().hasWaited(file, settings.orphanWait(), inputs.now()))
              || isOvertakenTransaction(file);
      (goes ? garbage : tooYoung).set(index);
      orphans.set(index, old && !goes);
    }
    return new CleanupPlan(
        inputs,
        settings,
        verdicts,
        surviving,
        ending,
        garbage,
        LazyLists.of(garbage, index -> new GarbageFile(files.get(index), since[index])),
        LazyLists.of(tooYoung, files::get),
        LazyLists.of(orphans, files::get));
  }

  private BitSet unneeded() {
    FileUsage.Group keepingGroup = usage.group(keeping);
    BitSet unneeded = new BitSet();
    for (int index = 0; index < inputs.files().size(); index++) {
      if (usage.unit(index) != NameIndex.ABSENT && !usage.isNeeded(index, keepingGroup)) {
        unneeded.set(index);
      }
    }
    return unneeded;
  }

  /** A commit attempt that is older than an expired version has long since failed. */
  private boolean isOvertakenTransaction(TableFile file) {
    Instant overtaken = newestExpiring.get(file.root());
    return file.kind() == FileKind.TRANSACTION
        && overtaken != null
        && requireNonNull(file.object().modified()).isBefore(overtaken);
  }
}

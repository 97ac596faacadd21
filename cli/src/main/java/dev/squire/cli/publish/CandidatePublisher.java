package dev.squire.cli.publish;

import static java.util.stream.Collectors.joining;

import dev.squire.Both;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.Time;
import dev.squire.cli.engine.Engine;
import dev.squire.cli.engine.ManifestLocation;
import dev.squire.commit.Candidate;
import dev.squire.commit.StagingMarker;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.maintenance.check.CommitInvariant;
import dev.squire.maintenance.check.ManifestDiff;
import dev.squire.store.StoredObject;
import dev.squire.time.Stopwatch;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes one proposal through the engine's candidates to a version. */
final class CandidatePublisher {
  /**
   * Lance doubles its wait after each loss, and the longer it waits, the more it has to catch up on
   * and the surer it is to lose again. So after this many it starts afresh.
   */
  private static final int LOSSES_IN_A_ROW = 5;

  private static final int ROUNDS = 4;

  private static final Duration WAIT_FOR_WRITER = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofMillis(20);

  private final PinnedSession session;
  private final Table table;
  private final Engine engine;
  private final StagingMarker staging;
  private final CommitProposal proposal;
  private ManifestDiff.@Nullable Effect checked;
  private int losses;
  private int lostRounds;

  CandidatePublisher(PinnedSession session, StagingMarker staging, CommitProposal proposal) {
    this.session = session;
    this.table = session.table();
    this.engine = session.engine();
    this.staging = staging;
    this.proposal = proposal;
  }

  /**
   * The engine never hears that its last commit has landed, so Lance's auto-cleanup cannot follow.
   *
   * @return empty if the engine sees nothing to do
   */
  Optional<ManifestDiff> publish(Manifest base) {
    Optional<Engine.Staged> staged = engine.stage(ManifestLocation.of(base), proposal.request());
    while (staged.isPresent()) {
      ManifestFile file = staging.record(staged.get().key(), staged.get().size());
      Both<Candidate, Manifest> read =
          Both.of(
              table.environment(),
              () -> staging.read(file),
              () -> session.requireAllowed(file.number() - 1));
      Candidate candidate = read.first();
      ManifestDiff diff = new ManifestDiff(read.second(), candidate.manifest());
      boolean reserves = candidate.operation().equals("ReserveFragments");
      if (!(reserves ? publishReservation(candidate, diff) : publishChange(candidate, diff))) {
        if (++losses == LOSSES_IN_A_ROW && ++lostRounds == ROUNDS) {
          throw Engine.conflict();
        }
        staged = losses == LOSSES_IN_A_ROW ? restart(base) : engine.resume(false);
      } else if (!reserves) {
        return Optional.of(diff);
      } else if (AutoCleanupGuard.canBeAvoidedAfter(diff.after())) {
        staged = restart(base);
      } else {
        losses = 0;
        staged = engine.resume(true);
      }
    }
    return Optional.empty();
  }

  private Optional<Engine.Staged> restart(Manifest base) {
    engine.close();
    losses = 0;
    return engine.stage(ManifestLocation.of(base), proposal.request());
  }

  private boolean publishReservation(Candidate candidate, ManifestDiff diff) {
    requireInvariants(diff, Set.of());
    if (!diff.touchedFragments().isEmpty() || !diff.effect().newFiles().isEmpty()) {
      throw rejected("changes files, and should only reserve ids");
    }
    return session.publish(candidate);
  }

  private boolean publishChange(Candidate candidate, ManifestDiff diff) {
    if (proposal.conflictsWithWriter(diff)) {
      throw Engine.conflict();
    }
    requireInvariants(diff, proposal.intendedChanges());
    require(proposal.checkManifest(diff));
    if (!diff.effect().equals(checked)) {
      if (losses == 0 && session.othersHaveCommitted() && writerTakesVersion(candidate)) {
        return false;
      }
      session.progress().report("checking the candidate", 0, 0);
      // The pin had to hold until the engine had staged this, so its check need not come last.
      table
          .environment()
          .runAll(List.of(() -> requireContent(candidate, diff), session::verifyPin));
      checked = diff.effect();
    }
    return session.publish(candidate);
  }

  private void requireContent(Candidate candidate, ManifestDiff diff) {
    require(
        checkRows(diff, new ManifestLocation(candidate.number(), staging.copyToOpen(candidate))));
    requireFiles(diff);
  }

  private Optional<String> checkRows(ManifestDiff diff, ManifestLocation candidate) {
    try {
      return proposal.checkRows(diff, candidate);
    } catch (SquireException e) {
      requireFiles(diff); // A missing file is the likeliest cause, and has a cure.
      throw e instanceof RefusedException || !e.reason().equals(Engine.FAILED)
          ? e
          : new SquireException(
              e.reason(),
              "The candidate could not be checked, so it was not published. " + e.getMessage(),
              e);
    }
  }

  /**
   * Lance paces its retries by how long its first attempt took. One that a busy writer is going to
   * beat anyway must not include the check.
   */
  private boolean writerTakesVersion(Candidate candidate) {
    Time time = table.environment().time();
    Stopwatch waiting = new Stopwatch(time);
    while (!candidate.isTaken()) {
      if (waiting.hasReached(WAIT_FOR_WRITER)) {
        return false;
      }
      time.sleep(POLL);
    }
    return true;
  }

  private void requireInvariants(ManifestDiff diff, Set<CommitInvariant> intendedChanges) {
    Set<CommitInvariant> changed = CommitInvariant.changed(diff.before(), diff.after());
    changed.removeAll(intendedChanges);
    if (!changed.isEmpty()) {
      throw rejected(
          "changes " + changed.stream().map(CommitInvariant::toString).collect(joining(", ")));
    }
    diff.newFeature().ifPresent(session::requireWritersSupport);
  }

  /** To a cleanup they are orphans until now, and Lance does not look. */
  private void requireFiles(ManifestDiff diff) {
    table
        .environment()
        .fetchEach(
            diff.newFiles().stream().filter(file -> !file.name().endsWith("/")).toList(),
            file -> table.store().stat(file.path()),
            CandidatePublisher::requireFile);
  }

  private static void requireFile(FileReference file, Optional<StoredObject> found) {
    if (found.isEmpty() || (file.size() != 0 && file.size() != found.get().size())) {
      throw new RefusedException(
          "ResultInvalid",
          "The new file %s is missing or has another size, so it was not committed. A cleanup's orphanAge must be longer than a run."
              .formatted(file.path()));
    }
  }

  private void require(Optional<String> problem) {
    if (problem.isPresent()) {
      throw rejected(problem.get());
    }
  }

  private RefusedException rejected(String problem) {
    return new RefusedException(
        "CandidateRejected",
        "The commit that %s proposed was not published, because it %s. Readers see no change. Try the pylance of the table's writers, or a newer one."
            .formatted(engine.version(), problem));
  }
}

package dev.squire.cli.publish;

import dev.squire.Both;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.cli.engine.Engine;
import dev.squire.cli.engine.FullTextCompatibility;
import dev.squire.commit.Candidate;
import dev.squire.commit.OperationPins;
import dev.squire.commit.StagingMarker;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.maintenance.check.ManifestDiff;
import dev.squire.maintenance.engine.PylanceLimits;
import dev.squire.maintenance.engine.WriterRelease;
import dev.squire.pin.KeptHold;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pins;
import dev.squire.pin.QuarantinePin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Work under a pin on one version and on all that follow it.
 *
 * <p>The later versions are pinned too because Lance looks through them for conflicts when it
 * commits. If cleanup removed one, a writer's delete in it would go unseen, and the deleted rows
 * would come back.
 */
public final class PinnedSession implements AutoCloseable {
  private final EngineCommitter committer;
  private final Table table;
  private final KeptHold kept;
  private final Manifest version;
  private Manifest latest;
  private long published;
  private int writersRelease;
  private @Nullable FullTextCompatibility fullTextCompatibility;

  PinnedSession(EngineCommitter committer, KeptHold kept, Manifest version) {
    this.committer = committer;
    this.table = committer.table();
    this.kept = kept;
    this.version = version;
    this.latest = version;
    // Before any commit of ours, which would hide theirs. Later it is needed only for indexes.
    this.writersRelease = version.indexes().isEmpty() ? 0 : WriterRelease.release(table);
  }

  public Table table() {
    return table;
  }

  public Engine engine() {
    return committer.engine();
  }

  public Progress progress() {
    return committer.progress();
  }

  /** The pinned one. */
  public Manifest version() {
    return version;
  }

  /**
   * The newest version, which a writer may have changed in kind.
   *
   * @throws RefusedException if the work may not be done on it
   */
  public Manifest head() {
    Both<ManifestFile, List<ListedPin>> listed =
        Both.of(table.environment(), () -> table.head(VersionId.MAIN), new Pins(table)::list);
    ManifestFile head = listed.first();
    QuarantinePin.check(listed.second());
    if (!head.identity().equals(latest.file().identity())) {
      latest = committer.requireAllowed(table.read(head));
    }
    return latest;
  }

  public FullTextCompatibility fullTextCompatibility() {
    if (fullTextCompatibility == null) {
      fullTextCompatibility = FullTextCompatibility.of(engine(), version, writersRelease);
    }
    return fullTextCompatibility;
  }

  /** The pins of this work, for a stage that hands it on to another process. */
  public OperationPins pins() {
    return committer.pins(version);
  }

  /**
   * Has the engine make a candidate, checks it, and publishes it.
   *
   * @param base the pinned version, or a later one from {@link #head}
   * @throws RefusedException if the candidate fails its check
   */
  public ManifestDiff commit(Manifest base, CommitProposal proposal) {
    return commitIfNeeded(base, proposal)
        .orElseThrow(() -> new SquireException(Engine.FAILED, "Lance made no commit. Run again."));
  }

  /** As {@link #commit}, but empty if the engine sees nothing to do. */
  public Optional<ManifestDiff> commitIfNeeded(Manifest base, CommitProposal proposal) {
    StagingMarker staging = new StagingMarker(table, kept.hold());
    boolean engineFailed = false;
    try {
      return new CandidatePublisher(this, staging, proposal).publish(base);
    } catch (SquireException e) {
      engineFailed = e.reason().equals(Engine.FAILED);
      throw e;
    } finally {
      engine().close(); // First, or it might stage a manifest after the marker has gone.
      removeStaging(staging, engineFailed);
    }
  }

  /** A failure here must not hide whether the commit landed. The next run removes what stays. */
  private void removeStaging(StagingMarker staging, boolean engineFailed) {
    try {
      if (engineFailed) {
        staging.findUnreported();
      }
      staging.remove();
    } catch (SquireException e) {
      progress().waiting("Warning: could not remove a staging manifest: " + e.getMessage());
    }
  }

  /**
   * Shows the pinned version, and each after it.
   *
   * @throws RefusedException if one is missing, since it might be the one that is looked for
   */
  public void forEachVersion(Consumer<Manifest> visit) {
    long first = version.file().number();
    List<ManifestFile> later = new ArrayList<>();
    for (ManifestFile file : table.versions(VersionId.MAIN)) {
      // A listing can miss a version that is committed while it runs.
      while (first + later.size() + 1 < file.number()) {
        later.add(find(first + later.size() + 1));
      }
      if (file.number() > first) {
        later.add(file);
      }
    }
    visit.accept(version);
    table.readEach(later, table::read, (file, manifest) -> visit.accept(manifest));
  }

  @Override
  public void close() {
    kept.close();
  }

  /**
   * The version that a candidate follows.
   *
   * @throws RefusedException if the work may not be done on it
   */
  Manifest requireAllowed(long number) {
    if (number != latest.file().number()) {
      latest = committer.requireAllowed(table.read(find(number)));
    }
    return latest;
  }

  /** Whether others have committed since the pinned version. */
  boolean othersHaveCommitted() {
    return latest.file().number() > version.file().number() + published;
  }

  /** Returns false if a writer came first. */
  boolean publish(Candidate candidate) {
    if (!kept.hold().isSafe()) {
      verifyPin();
    }
    boolean won = candidate.publish();
    published += won ? 1 : 0;
    return won;
  }

  void verifyPin() {
    kept.hold().verify();
  }

  /**
   * @throws RefusedException unless the table's own writers would bring this in too
   */
  void requireWritersSupport(String feature) {
    if (writersRelease < engine().version().release()) {
      writersRelease = WriterRelease.release(table); // They may have been upgraded meanwhile.
    }
    if (writersRelease < engine().version().release()) {
      throw new RefusedException(
          "CandidateRejected",
          "The commit that %s proposed was not published, because it brings in %s, which could lock out the table's older readers. Readers see no change. Give Squire the pylance of the table's writers%s, or upgrade them."
              .formatted(
                  engine().version(),
                  feature,
                  writersRelease < PylanceLimits.OLDEST
                      ? ""
                      : ", as with \"pip install 'pylance==%d.*'\"".formatted(writersRelease)));
    }
  }

  private ManifestFile find(long number) {
    return table
        .find(VersionId.onMain(number))
        .orElseThrow(
            () ->
                new RefusedException(
                    "PinLost",
                    "Another cleanup has removed version %d in spite of its pin, so what happened to the table is unknown. Run 'squire verify'."
                        .formatted(number)));
  }
}

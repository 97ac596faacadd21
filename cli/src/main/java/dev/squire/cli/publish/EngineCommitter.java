package dev.squire.cli.publish;

import static java.util.Objects.requireNonNull;

import dev.squire.Both;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.cli.engine.Engine;
import dev.squire.cli.engine.Engines;
import dev.squire.commit.CommitAuthor;
import dev.squire.commit.OperationPins;
import dev.squire.commit.PreCommitListing;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.maintenance.engine.EngineOperation;
import dev.squire.pin.KeptHold;
import dev.squire.pin.QuarantinePin;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One kind of work on a table's main branch, with the checks that come before the engine sees it.
 */
public final class EngineCommitter {
  /** How often work is planned before it gives way to writers. */
  public static final int ATTEMPTS = 3;

  /** The table at one moment, with a head on which the work may be done. */
  public record CheckedHead(PreCommitListing listed, Manifest head) {}

  private final Table table;
  private final Engines engines;
  private final EngineOperation work;
  private final CommitAuthor author;
  private final Progress progress;
  private @Nullable Engine engine;

  public EngineCommitter(
      Table table, Engines engines, EngineOperation work, CommitAuthor author, Progress progress) {
    this.table = table;
    this.engines = engines;
    this.work = work;
    this.author = author;
    this.progress = progress;
  }

  public Table table() {
    return table;
  }

  public Progress progress() {
    return progress;
  }

  /** The first {@link #checkHead} chooses it, for the whole run. */
  public Engine engine() {
    return requireNonNull(engine);
  }

  /**
   * It only reads.
   *
   * @throws RefusedException if the work may not be done on the head
   */
  public CheckedHead checkHead() {
    // The engines first: their search starts a process, and so must end before a failure is thrown.
    CheckedHead found = Both.of(table.environment(), engines::find, this::readHead).second();
    if (engine == null) {
      engine = engines.choose(found.head(), work);
    }
    requireAllowed(found.head());
    return found;
  }

  private CheckedHead readHead() {
    PreCommitListing listed = PreCommitListing.of(table);
    QuarantinePin.check(listed.pins());
    return new CheckedHead(listed, table.read(listed.head(VersionId.MAIN).orElseThrow()));
  }

  /** Pins the head that has just been looked at. */
  public PinnedSession begin(CheckedHead checked) {
    return session(
        pins(checked.head()).holdHeadToCommit(checked.listed(), VersionId.MAIN), checked.head());
  }

  /** Pins the version that another process began with. */
  public PinnedSession resume(long version) {
    CheckedHead checked = checkHead();
    return session(
        pins(checked.head()).holdToCommit(checked.listed(), VersionId.onMain(version)),
        checked.head());
  }

  /** Does the work in a new session, again if it meets a conflict. */
  public <T> T retrying(Function<PinnedSession, T> attempt) {
    for (int count = 1; ; count++) {
      try (PinnedSession session = begin(checkHead())) {
        return attempt.apply(session);
      } catch (SquireException e) {
        if (!e.reason().equals(Engine.CONFLICT) || count == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Where auto-cleanup is on in the version, they get a tag whatever the author says. */
  OperationPins pins(Manifest version) {
    boolean tag = author.tagPins() || !version.autoCleanup().isEmpty();
    return new OperationPins(table, new CommitAuthor(author.name(), tag), progress);
  }

  Manifest requireAllowed(Manifest version) {
    Engines.require(engine(), version, work);
    if (work == EngineOperation.COMPACTION && AutoCleanupGuard.followsEveryCommit(version)) {
      AutoCleanupGuard.check(table);
    }
    return version;
  }

  private PinnedSession session(KeptHold kept, Manifest head) {
    try {
      ManifestFile pinned = kept.hold().manifest();
      Manifest version =
          pinned.identity().equals(head.file().identity())
              ? head
              : requireAllowed(table.read(pinned));
      Engines.requireIndexes(engine(), version, work);
      return new PinnedSession(this, kept, version);
    } catch (RuntimeException e) {
      try (kept) {
        throw e;
      }
    }
  }
}

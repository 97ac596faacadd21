package dev.squire.commit;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.pin.KeptHold;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Pins the head and all that follows while drafts are made and committed. Otherwise a cleanup could
 * free the number that a draft is to take, and the commit would succeed below the head, unseen.
 */
public final class CommitGuard implements AutoCloseable {
  private static final int ATTEMPTS = 100;
  private static final int LONGEST_PAUSE_MILLIS = 200;

  private final Table table;
  private final KeptHold kept;
  private ManifestFile head;

  public CommitGuard(Table table, String branch, String work, Author author, Progress progress) {
    requireOwnCommits(table);
    this.table = table;
    this.kept =
        KeptHold.take(table, new VersionSelector.Head(branch), author.pin(work, true), progress);
    this.head = kept.hold().manifest();
    progress.report("committing", 0, 0);
  }

  /** With an external store, a version can be committed before its manifest has its name. */
  private static void requireOwnCommits(Table table) {
    for (ManifestFile file : table.history().manifests()) {
      if (file.kind() == ManifestFile.Kind.STAGING) {
        throw new RefusedException(
            "ExternalManifestStore",
            "%s shows that this table's writers commit through a catalog or DynamoDB, which Squire would bypass. If they no longer do, delete that file."
                .formatted(file.key()));
      }
    }
  }

  /** The head as it is now. Under the pin no hole can open, so there is no need for a listing. */
  public Manifest head() {
    for (Optional<ManifestFile> next = successor(); next.isPresent(); next = successor()) {
      head = next.get();
    }
    return table.read(head);
  }

  private Optional<ManifestFile> successor() {
    return table.find(new VersionId(head.id().branch(), head.number() + 1));
  }

  /** Returns false if a writer came first. */
  public boolean commit(Draft draft) {
    // Every request between reading the head and committing is a chance for a writer to win.
    if (!kept.hold().isSafe()) {
      kept.hold().verify();
    }
    return draft.commitTo(table);
  }

  /** Repeats an attempt, each time on the newest head, until it has a result. */
  public <R> R retry(Function<Manifest, Optional<R>> attempt) {
    for (int lost = 1; lost <= ATTEMPTS; lost++) {
      Optional<R> result = attempt.apply(head());
      if (result.isPresent()) {
        return result.get();
      }
      int longest = Math.min(10 * lost, LONGEST_PAUSE_MILLIS);
      table
          .environment()
          .time()
          .sleep(Duration.ofMillis(table.environment().random().nextInt(longest)));
    }
    throw new SquireException(
        "CommitConflict",
        "Writers took the next version %d times in a row, and nothing was committed. Run again when the table is quieter."
            .formatted(ATTEMPTS));
  }

  @Override
  public void close() {
    kept.close();
  }
}

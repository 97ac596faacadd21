package dev.squire.lance;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.lance.internal.Wire;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a series of manifests needs, at the cost of what changes from each to the next. Every
 * manifest repeats nearly all fragments of the one before, so a fragment is parsed only if its
 * bytes are new.
 */
public final class ManifestScan {
  /**
   * Stands for all that decides which files Squire takes a manifest to need. Whatever remembers
   * such findings must forget them when it changes. It starts with a digest of the code that makes
   * those findings, which {@code RulesTest} keeps true.
   */
  public static final String RULES =
      "b3b0f07dab6a87ec "
          + Base64.getEncoder().encodeToString(Wire.getDescriptor().toProto().toByteArray());

  /** Hears the findings. Manifests are counted from 0, in the order in which they were read. */
  public interface Listener {
    void read(ManifestFile file, Optional<Instant> commitTime);

    /** The manifests from {@code first} to {@code last}, which share a root, need these files. */
    void needed(List<FileReference> files, int first, int last);

    /** The manifest is damaged, or has gone. It is not counted. */
    void missed(ManifestFile file, RefusedException why);
  }

  /** A fragment that every manifest since some manifest has had. */
  private record Run(long fragmentId, List<FileReference> files, int since) {}

  private record Fetched(@Nullable UnparsedManifest unparsed, @Nullable RefusedException failure) {}

  private final Table table;
  private final Set<String> accepted;
  private final Listener listener;
  private final Progress progress;
  private final int total;
  private @Nullable UnparsedManifest previous;

  /** One for each fragment of {@link #previous}. */
  private List<Run> runs = List.of();

  private int count;
  private int done;

  private ManifestScan(
      Table table, Set<String> accepted, Listener listener, Progress progress, int total) {
    this.table = table;
    this.accepted = accepted;
    this.listener = listener;
    this.progress = progress;
    this.total = total;
  }

  /**
   * Reads each manifest whole.
   *
   * @param files best in the order of their versions
   * @throws RefusedException as {@link Manifest#requireUnderstood}
   */
  public static void run(
      Table table,
      List<ManifestFile> files,
      Set<String> accepted,
      Listener listener,
      Progress progress) {
    new ManifestScan(table, accepted, listener, progress, files.size()).take(files, Map.of());
  }

  /**
   * Finds the same as {@link #run}, but of an {@link AppendRun} reads only the tails. So it does
   * not notice damage to the rest of those.
   */
  public static void runAcrossAppends(
      Table table,
      List<ManifestFile> files,
      Set<String> accepted,
      Listener listener,
      Progress progress) {
    AppendCandidates candidates = AppendCandidates.among(files);
    new ManifestScan(table, accepted, listener, progress, files.size())
        .take(candidates.others(), candidates.before());
  }

  private void take(List<ManifestFile> whole, Map<ManifestFile, List<ManifestFile>> before) {
    table.readEach(
        whole,
        this::fetch,
        (file, fetched) -> {
          if (before.containsKey(file)) {
            acceptBetween(before.get(file), fetched.unparsed());
          }
          accept(file, fetched);
        });
    runs.forEach(this::end);
  }

  private void acceptBetween(List<ManifestFile> files, @Nullable UnparsedManifest last) {
    Optional<List<UnparsedManifest>> appends =
        previous == null || last == null
            ? Optional.empty()
            : AppendRun.read(table, previous, files, last);
    if (appends.isEmpty()) {
      table.readEach(files, this::fetch, this::accept);
      return;
    }
    for (UnparsedManifest unparsed : appends.get()) {
      accept(unparsed.withoutFragments().file(), new Fetched(unparsed, null));
    }
  }

  private Fetched fetch(ManifestFile file) {
    try {
      return ManifestReader.readUnparsed(table.store(), file)
          .map(unparsed -> new Fetched(unparsed, null))
          .orElseGet(() -> new Fetched(null, Table.vanished(file)));
    } catch (RefusedException e) {
      if (!e.reason().equals(Table.MANIFEST_UNREADABLE)) {
        throw e;
      }
      return new Fetched(null, e);
    }
  }

  private void accept(ManifestFile file, Fetched fetched) {
    if (fetched.failure() != null) {
      listener.missed(file, fetched.failure());
    } else if (fetched.unparsed() != null) {
      try {
        advanceTo(fetched.unparsed());
      } catch (MalformedException e) {
        listener.missed(file, ManifestReader.unreadable(file, e));
      } catch (RefusedException firstRefusal) {
        // Only the whole manifest shows all that a person would have to accept.
        table.read(file).requireUnderstood(accepted);
        throw firstRefusal;
      }
    }
    progress.report("reading manifests", ++done, total);
  }

  /** Changes nothing until the whole manifest has proved sound. */
  private void advanceTo(UnparsedManifest unparsed) {
    Manifest withoutFragments = unparsed.withoutFragments().requireUnderstood(accepted);
    UnparsedManifest before = previous != null && previous.resolvesLike(unparsed) ? previous : null;
    List<Run> next = new ArrayList<>(unparsed.fragmentCount());
    List<Run> ended = new ArrayList<>();
    int old = before == null ? 0 : unparsed.fragmentsSharedWith(before);
    next.addAll(runs.subList(0, old));
    for (int fragment = old; fragment < unparsed.fragmentCount(); fragment++) {
      // Lance lists fragments by rising id. In any other order, more of them are parsed.
      long id = unparsed.fragmentId(fragment);
      while (old < runs.size() && runs.get(old).fragmentId() < id) {
        ended.add(runs.get(old++));
      }
      if (before != null && old < runs.size() && unparsed.repeats(fragment, before, old)) {
        next.add(runs.get(old++));
      } else {
        next.add(
            new Run(
                id,
                unparsed.withOnlyFragment(fragment).requireUnderstood(accepted).files(),
                count));
      }
    }
    ended.addAll(runs.subList(old, runs.size()));

    ended.forEach(this::end);
    listener.read(withoutFragments.file(), withoutFragments.commitTime());
    listener.needed(withoutFragments.filesToKeep(), count, count);
    previous = unparsed;
    runs = next;
    count++;
  }

  private void end(Run run) {
    listener.needed(run.files(), run.since(), count - 1);
  }
}

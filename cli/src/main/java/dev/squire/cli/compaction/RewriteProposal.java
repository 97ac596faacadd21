package dev.squire.cli.compaction;

import static java.util.stream.Collectors.toSet;

import dev.squire.cli.engine.CommitRequest;
import dev.squire.cli.engine.ManifestLocation;
import dev.squire.cli.engine.RowSampler;
import dev.squire.cli.publish.CandidateIndexCheck;
import dev.squire.cli.publish.CommitProposal;
import dev.squire.cli.publish.PinnedSession;
import dev.squire.lance.FileKind;
import dev.squire.lance.FileReference;
import dev.squire.maintenance.check.ManifestDiff;
import dev.squire.maintenance.compaction.RowRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The commit that puts rewritten fragments in the place of their sources. */
record RewriteProposal(PinnedSession session, List<RewrittenTask> batch) implements CommitProposal {
  @Override
  public CommitRequest request() {
    return new CommitRequest.Rewrite(
        batch.stream().map(done -> done.result().json()).toList(),
        session.version().file().number(),
        RewrittenTask.mustDeferIndexRemap(session.version()));
  }

  @Override
  public boolean conflictsWithWriter(ManifestDiff diff) {
    return !session.version().fragmentsUntouchedIn(diff.before()).containsAll(sources());
  }

  @Override
  public Optional<String> checkManifest(ManifestDiff diff) {
    Set<String> added =
        diff.newFiles().stream()
            .filter(file -> file.kind() == FileKind.DATA)
            .map(FileReference::path)
            .collect(toSet());
    if (!added.equals(batch.stream().flatMap(done -> done.keys().stream()).collect(toSet()))) {
      return Optional.of("adds other data files than were written for it");
    }
    return diff.touchedFragments().equals(sources())
        ? Optional.empty()
        : Optional.of("replaces other fragments than were rewritten");
  }

  @Override
  public Optional<String> checkRows(ManifestDiff diff, ManifestLocation candidate) {
    return session
        .engine()
        .sampler()
        .flatMap(sampler -> compareRows(sampler, diff, candidate))
        .or(
            () ->
                CandidateIndexCheck.in(session)
                    .flatMap(check -> check.check(diff, candidate, true)));
  }

  private Optional<String> compareRows(
      RowSampler sampler, ManifestDiff diff, ManifestLocation candidate) {
    Map<String, Long> fragmentOf = diff.after().fragmentsByDataFile();
    List<RowRange> before = new ArrayList<>();
    List<RowRange> after = new ArrayList<>();
    for (RewrittenTask done : batch) {
      List<Long> targets =
          done.result().files().stream()
              .map(file -> fragmentOf.get(file.path()))
              .distinct()
              .toList();
      for (RowRange range :
          RowRange.sampleOf(done.task(), session.table().environment().random())) {
        before.add(range);
        after.add(range.in(targets));
      }
    }
    RowSampler.Digests digests =
        sampler.digest(
            new RowSampler.Rows(ManifestLocation.of(diff.before()), before),
            new RowSampler.Rows(candidate, after));
    return digests.after().equals(digests.before())
        ? Optional.empty()
        : Optional.of("has rows that differ from those that they replace");
  }

  private Set<Long> sources() {
    return batch.stream().flatMap(done -> done.task().ids().stream()).collect(toSet());
  }
}

package dev.squire.cleanup;

import dev.squire.Progress;
import dev.squire.lance.FileReference;
import dev.squire.lance.History;
import dev.squire.lance.Layout;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.store.TableUri;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * All that a plan is made from, as read from the store.
 *
 * @param now the store's clock, from before anything else was read
 * @param heads the newest manifest of main and of each recorded branch
 * @param withBase the references that point at another root than their manifest's
 * @param vanished manifests that went between the listing and the reading
 */
record Survey(
    TableUri uri,
    Instant now,
    @Nullable String tableId,
    List<Sweep> sweeps,
    Marks marks,
    List<TableFile> files,
    Usage usage,
    Map<VersionId, Instant> commitTimes,
    List<Manifest> heads,
    Set<FileReference> withBase,
    Set<ManifestFile> vanished) {

  History history() {
    return marks.history();
  }

  /**
   * Only reads.
   *
   * @throws RefusedException if a manifest is damaged or not understood
   */
  static Survey take(Table table, Set<String> accepted, Instant now, Progress progress) {
    progress.report("listing", 0, 0);
    Ledger ledger = new Ledger(table);
    String tableId = ledger.tableId().orElse(null);
    // Before the manifests, so that a sweep's file that a manifest needs has truly been revived.
    List<Sweep> sweeps = Sweep.readAll(table);
    Marks marks = Marks.read(table, now);
    History history = marks.history();
    // After the manifests, so that every file of a listed version is in this listing.
    List<TableFile> files = Layout.classify(table.store().list(""), history.recordedRoots());

    Survey survey =
        new Survey(
            table.store().uri(),
            now,
            tableId,
            sweeps,
            marks,
            files,
            new Usage(),
            new HashMap<>(),
            new ArrayList<>(),
            new LinkedHashSet<>(),
            new HashSet<>());
    List<ManifestFile> manifests = history.manifests();
    AtomicInteger done = new AtomicInteger();
    table.readEach(
        manifests,
        table::readIfPresent,
        (file, manifest) -> {
          manifest.ifPresentOrElse(
              found -> survey.note(done.get(), found.requireUnderstood(accepted)),
              () -> survey.vanished.add(file));
          progress.report("reading manifests", done.incrementAndGet(), manifests.size());
        });
    return survey;
  }

  private void note(int position, Manifest manifest) {
    ManifestFile file = manifest.file();
    String branch = file.id().branch();
    usage.add(position, manifest);
    manifest.files().stream().filter(reference -> reference.base() != null).forEach(withBase::add);
    if (file.kind() == ManifestFile.Kind.ATTACHED) {
      manifest.commitTime().ifPresent(time -> commitTimes.put(file.id(), time));
    }
    if (history().head(branch).equals(Optional.of(file)) && history().isRecorded(branch)) {
      heads.add(manifest);
    }
  }
}

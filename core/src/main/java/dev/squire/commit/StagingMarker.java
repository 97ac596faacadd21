package dev.squire.commit;

import dev.squire.RefusedException;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.pin.Hold;
import dev.squire.report.RunReports;
import dev.squire.store.BulkDeleter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The time in which an engine may write staging manifests. A catalog's writers leave the same kind
 * of file, so a marker under {@code _squire/} tells other runs that these are Squire's.
 */
public final class StagingMarker {
  private static final Pattern MARKER = Pattern.compile(".*/staging-from-(\\d{1,18})\\.json");
  private static final Set<String> OPERATIONS =
      Set.of("ReserveFragments", "Rewrite", "CreateIndex", "Delete");

  private final Table table;
  private final String directory;
  private final long from;
  private final List<String> written = new ArrayList<>();

  /**
   * @param held on the oldest version that the engine's transactions will have read
   */
  public StagingMarker(Table table, Hold held) {
    this.table = LastManifestCache.around(table);
    this.directory = RunReports.directoryOf(table.environment().newId());
    this.from = held.manifest().number();
    written.add(directory + "staging-from-" + this.from + ".json");
    new Ledger(table).write(written.get(0), held.tableId(), json -> {});
  }

  /** Takes note of what the engine has staged, so that it is removed. It sends no request. */
  public ManifestFile record(String key, long size) {
    ManifestFile file = Candidate.named(key, size); // First: no other key is ours to remove.
    written.add(key);
    return file;
  }

  /** Reads a manifest that has been recorded. */
  public Candidate read(ManifestFile staged) {
    return Candidate.read(table, staged);
  }

  /**
   * Copies a candidate to where an engine can open it, and returns that key. Asked to open the
   * staging file, Lance would publish it.
   */
  public String copyToOpen(Candidate candidate) {
    String key = directory + candidate.key().substring(candidate.key().lastIndexOf('/') + 1);
    written.add(key);
    table.store().put(key, candidate.bytes());
    return key;
  }

  /** After an engine has died, which may have been before it told of its manifest. */
  public void findUnreported() {
    for (ManifestFile file : stagedAmong(table.manifests())) {
      if (isOwn(table, file, OptionalLong.of(from))) {
        written.add(file.key());
      }
    }
  }

  /** The engine must have ended. The marker goes last, since it vouches for the rest. */
  public void remove() {
    BulkDeleter.deleteOrFail(table.store(), written.subList(1, written.size()));
    BulkDeleter.deleteOrFail(table.store(), written.subList(0, 1));
    table.store().prune(directory);
  }

  /**
   * Removes what a killed run has staged, once no version can come of it.
   *
   * @throws RefusedException for a catalog's: its version can be committed before it has its name
   */
  static void requireOwn(Table table, PreCommitListing listed) {
    List<ManifestFile> staged = stagedAmong(listed.manifests());
    if (staged.isEmpty()) {
      return;
    }
    OptionalLong from =
        table.store().list(RunReports.DIRECTORY).stream()
            .map(object -> MARKER.matcher(object.key()))
            .filter(Matcher::matches)
            .mapToLong(marker -> Long.parseLong(marker.group(1)))
            .min();
    for (ManifestFile file : staged) {
      // A run that has ended since the listing has taken both its file and its marker away.
      if (!isOwn(table, file, from) && table.store().stat(file.key()).isPresent()) {
        throw new RefusedException(
            "ExternalManifestStore",
            "%s shows that this table's writers commit through a catalog or DynamoDB, which Squire would bypass. If they no longer do, delete that file."
                .formatted(file.key()));
      }
    }
    long head = listed.head(VersionId.MAIN).orElseThrow().number();
    BulkDeleter.deleteOrFail(
        table.store(),
        staged.stream().filter(file -> file.number() <= head).map(ManifestFile::key).toList());
  }

  private static List<ManifestFile> stagedAmong(List<ManifestFile> manifests) {
    return manifests.stream().filter(file -> file.kind() == ManifestFile.Kind.STAGING).toList();
  }

  private static boolean isOwn(Table table, ManifestFile file, OptionalLong from) {
    Optional<Manifest> manifest =
        from.isPresent() && file.root().isEmpty() ? table.readIfPresent(file) : Optional.empty();
    return manifest
        .flatMap(table::transaction)
        .filter(made -> OPERATIONS.contains(made.operation()))
        .filter(made -> made.readVersion() >= from.orElseThrow())
        .isPresent();
  }
}

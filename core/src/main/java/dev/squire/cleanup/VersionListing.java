package dev.squire.cleanup;

import dev.squire.Progress;
import dev.squire.cleanup.plan.ClaimCollector;
import dev.squire.cleanup.plan.MetadataClaims;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.lance.Transaction;
import dev.squire.pin.Pins;
import dev.squire.promotion.BacklogReader;
import dev.squire.retention.Claim;
import dev.squire.retention.KeepPolicy;
import dev.squire.retention.Reason;
import dev.squire.retention.Retention;
import dev.squire.retention.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists versions with the reasons for which they stay. It works on tables that cleanup refuses. */
public final class VersionListing {
  /**
   * @param commitTime null if the manifest records none
   * @param operation null if its transaction cannot be read
   * @param keptUntil null unless time alone frees it
   * @param exclusiveBytes what removing this version and no other would free
   */
  public record Row(
      Verdict verdict,
      @Nullable Instant commitTime,
      long rows,
      int fragments,
      @Nullable String operation,
      @Nullable Instant keptUntil,
      long exclusiveBytes) {

    public List<String> tags() {
      return verdict.reasons().stream()
          .filter(reason -> reason.rule() == Reason.Rule.TAG)
          .map(Reason::detail)
          .toList();
    }
  }

  private record Reading(Manifest manifest, Optional<Transaction> transaction) {}

  private record Facts(long rows, int fragments, @Nullable String operation) {}

  private final Map<ManifestFile, Facts> facts = new HashMap<>();

  private final List<Manifest> heads = new ArrayList<>();

  private final List<TableFile> files;
  private final FileUsage usage;

  private final List<Row> rows = new ArrayList<>();
  private List<String> warnings = List.of();

  private VersionListing(List<TableFile> files) {
    this.files = files;
    this.usage = new FileUsage(files);
  }

  /** Only reads. */
  public static VersionListing read(
      Table table, KeepPolicy policy, FloorPolicy floorPolicy, Progress progress) {
    Instant now = table.estimateTime();
    History history = table.history();
    VersionListing listing =
        new VersionListing(DirectoryLayout.classify(table.list(""), history.recordedRoots()));
    Set<ManifestFile> headFiles = Set.copyOf(history.recordedHeads());
    table.readEach(
        history.manifests(),
        file ->
            table
                .readIfPresent(file)
                .map(
                    found -> new Reading(found, BacklogReader.transactionIfReadable(table, found))),
        (file, reading) -> {
          reading.ifPresent(found -> listing.note(found, headFiles.contains(file)));
          progress.report("reading manifests", listing.facts.size(), history.manifests().size());
        });
    MetadataClaims metadataClaims =
        MetadataClaims.read(table, history, listing.heads, floorPolicy.settings(), now);
    List<Claim> claims = new ArrayList<>(metadataClaims.claims());
    claims.addAll(ClaimCollector.read(table, history, new Pins(table).list(), now));
    Map<ManifestFile, Long> bytes = listing.exclusiveBytes();
    for (List<ManifestFile> chain : history.chains().values()) {
      listing.add(
          Retention.judge(chain, policy, claims, listing.usage.commitTimes(), now), policy, bytes);
    }
    listing.warnings = metadataClaims.warnings();
    return listing;
  }

  public List<Row> rows() {
    return List.copyOf(rows);
  }

  /** About cursors that are invalid, far behind or overtaken. */
  public List<String> warnings() {
    return warnings;
  }

  private void note(Reading reading, boolean isHead) {
    Manifest manifest = reading.manifest();
    ManifestFile file = manifest.file();
    String operation = reading.transaction().map(Transaction::operation).orElse(null);
    facts.put(file, new Facts(manifest.rowCount(), manifest.fragmentCount(), operation));
    usage.add(manifest);
    if (isHead) {
      heads.add(manifest);
    }
  }

  private Map<ManifestFile, Long> exclusiveBytes() {
    Map<ManifestFile, Long> bytes = new HashMap<>();
    for (int index = 0; index < files.size(); index++) {
      long size = files.get(index).object().size();
      usage.soleUser(index).ifPresent(user -> bytes.merge(user, size, Long::sum));
    }
    return bytes;
  }

  private void add(List<Verdict> chain, KeepPolicy policy, Map<ManifestFile, Long> bytes) {
    // Once a version is within the period, so is every later one, whatever its own times say.
    Instant superseded = Instant.EPOCH;
    for (int i = 0; i < chain.size(); i++) {
      Verdict verdict = chain.get(i);
      ManifestFile file = verdict.manifest();
      Instant next = i + 1 < chain.size() ? chain.get(i + 1).manifest().object().modified() : null;
      superseded = next != null && next.isAfter(superseded) ? next : superseded;
      boolean onlyRecent = verdict.reasons().equals(List.of(Reason.of(Reason.Rule.WITHIN)));
      Facts known = facts.get(file);
      if (known != null) { // Else a cleanup has removed it since the listing.
        rows.add(
            new Row(
                verdict,
                usage.commitTimes().get(file.id()),
                known.rows(),
                known.fragments(),
                known.operation(),
                onlyRecent && next != null ? superseded.plus(policy.within()) : null,
                file.object().size() + bytes.getOrDefault(file, 0L)));
      }
    }
  }
}

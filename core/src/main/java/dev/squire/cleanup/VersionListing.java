package dev.squire.cleanup;

import dev.squire.Progress;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.pin.Pins;
import dev.squire.retention.Claim;
import dev.squire.retention.KeepPolicy;
import dev.squire.retention.Retention;
import dev.squire.retention.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists versions with the reasons for which they stay. It works on tables that cleanup refuses. */
public final class VersionListing {
  /**
   * @param commitTime null if the manifest records none
   */
  public record Row(Verdict verdict, @Nullable Instant commitTime, long rows, int fragments) {}

  private record Facts(@Nullable Instant commitTime, long rows, int fragments) {}

  private VersionListing() {}

  /** Only reads. */
  public static List<Row> of(Table table, KeepPolicy policy, Progress progress) {
    Instant now = table.store().estimateTime();
    History history = table.history();
    List<Claim> claims =
        Claims.of(history, new Pins(table).list(), new Ledger(table).tableId().orElse(null), now);
    List<Row> rows = new ArrayList<>();
    for (List<ManifestFile> chain : history.chains().values()) {
      Map<VersionId, Facts> facts = new HashMap<>();
      Map<VersionId, Instant> commitTimes = new HashMap<>();
      table.readEach(
          chain,
          table::readIfPresent,
          (file, manifest) -> {
            manifest.ifPresent(found -> facts.put(file.id(), factsOf(found)));
            manifest.flatMap(Manifest::commitTime).ifPresent(t -> commitTimes.put(file.id(), t));
            progress.report("reading manifests", facts.size(), chain.size());
          });
      for (Verdict verdict : Retention.judge(chain, policy, claims, commitTimes, now)) {
        Facts known = facts.get(verdict.manifest().id());
        if (known != null) { // Else a cleanup has removed it since the listing.
          rows.add(new Row(verdict, known.commitTime(), known.rows(), known.fragments()));
        }
      }
    }
    return rows;
  }

  private static Facts factsOf(Manifest manifest) {
    return new Facts(
        manifest.commitTime().orElse(null), manifest.rowCount(), manifest.fragmentCount());
  }
}

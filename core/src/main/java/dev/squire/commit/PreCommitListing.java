package dev.squire.commit;

import dev.squire.Both;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.NoTableException;
import dev.squire.lance.Table;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pins;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What is listed before work commits to a table, once for all the checks that precede its pin. */
public record PreCommitListing(List<ManifestFile> manifests, List<ListedPin> pins) {
  /**
   * @throws NoTableException if there is no table
   */
  public static PreCommitListing of(Table table) {
    Both<List<ManifestFile>, List<ListedPin>> listed =
        Both.of(table.environment(), table::manifests, new Pins(table)::list);
    return new PreCommitListing(listed.first(), listed.second());
  }

  /** Never empty for main. */
  public Optional<ManifestFile> head(String branch) {
    return manifests.stream()
        .filter(
            file -> file.kind() == ManifestFile.Kind.ATTACHED && file.id().branch().equals(branch))
        .max(Comparator.comparingLong(ManifestFile::number));
  }
}

package dev.squire.upkeep;

import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Tells which Lance a table's users have. The head does not: it may be a commit of Squire's. */
public final class Writers {
  private static final int VERSIONS_TO_READ = 100;

  /** The operations that Squire never commits. */
  private static final Set<String> WRITES =
      Set.of("Append", "Overwrite", "Update", "Merge", "Project", "DataReplacement", "DataOverlay");

  private Writers() {}

  /** The major version that last wrote rows. Empty if the recent history shows none. */
  public static OptionalInt release(Table table) {
    List<ManifestFile> versions = table.versions(VersionId.MAIN);
    for (int i = versions.size() - 1; i >= Math.max(0, versions.size() - VERSIONS_TO_READ); i--) {
      Optional<Manifest> version = table.readIfPresent(versions.get(i));
      if (version
          .flatMap(table::transaction)
          .filter(made -> WRITES.contains(made.operation()))
          .isPresent()) {
        return OptionalInt.of(version.orElseThrow().writerRelease());
      }
    }
    return OptionalInt.empty();
  }
}

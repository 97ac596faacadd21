package dev.squire.cleanup.plan;

import dev.squire.cleanup.usage.FileUsage;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.lance.VersionId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Keeps a routine run from deleting the last good copy of a table, as the look at the heads' files
 * does in a full sweep.
 *
 * <p>A version's successor is the next one that stays. A version can be whole while its successor
 * is not only if the successor has lost a file that the version does not need. So those files are
 * looked for, and they are no more than the commits in between have added.
 */
final class SuccessorCheck {
  private final Table table;
  private final PlanInputs inputs;
  private final Lookups lookups;
  private final FileLocator listed;

  /** The inputs must know every manifest, and hold only files that have just been listed. */
  SuccessorCheck(Table table, PlanInputs inputs, Lookups lookups) {
    this.table = table;
    this.inputs = inputs;
    this.lookups = lookups;
    this.listed =
        new FileLocator(
            inputs.uri(), LazyLists.mapped(inputs.files(), TableFile::object), inputs.history());
  }

  /**
   * @throws FullSweepNeeded if a version that leaves the history, or the undo window, may be more
   *     whole than its successor
   */
  void require(CleanupPlanner planner) {
    // Also with an undo window, which may end before a full sweep has reported the damage.
    require(planner.expiring(), planner.surviving());
    require(planner.endingCopies(), planner.keeping());
  }

  private void require(List<ManifestFile> removed, List<ManifestFile> staying) {
    NavigableMap<VersionId, ManifestFile> successors = new TreeMap<>();
    staying.forEach(file -> successors.putIfAbsent(file.id(), file));
    // A staging manifest may never become a version, and a detached one follows none.
    inputs.history().manifests().stream()
        .filter(file -> file.kind() != ManifestFile.Kind.ATTACHED)
        .forEach(file -> successors.remove(file.id(), file));
    Map<ManifestFile, List<ManifestFile>> predecessors = new LinkedHashMap<>();
    for (ManifestFile file : removed) {
      Map.Entry<VersionId, ManifestFile> next = successors.ceilingEntry(file.id());
      if (next == null || !next.getKey().branch().equals(file.id().branch())) {
        throw new FullSweepNeeded();
      }
      predecessors.computeIfAbsent(next.getValue(), unused -> new ArrayList<>()).add(file);
    }
    lookups.spend(predecessors.size());
    predecessors.forEach((successor, leaving) -> requireAddedFiles(read(successor), leaving));
  }

  private Manifest read(ManifestFile file) {
    return inputs.heads().stream()
        .filter(head -> head.file().equals(file))
        .findAny()
        .or(() -> table.readIfPresent(file))
        .orElseThrow(FullSweepNeeded::new);
  }

  private void requireAddedFiles(Manifest successor, List<ManifestFile> leaving) {
    FileUsage usage = inputs.usage();
    FileUsage.Group group = usage.group(leaving);
    List<FileReference> added =
        successor.files().stream()
            .filter(successor::cannotBeReadWithout)
            .filter(file -> !usage.isNeededByAll(usage.unit(file.unit()), group))
            .filter(file -> listed.isLost(successor.file(), file))
            .toList();
    List<TableFile> present =
        DirectoryLayout.classify(
            lookups.find(Lookups.keysInMain(added)), inputs.history().recordedRoots());
    FileLocator found =
        new FileLocator(
            inputs.uri(), LazyLists.mapped(present, TableFile::object), inputs.history());
    if (added.stream().anyMatch(file -> found.isLost(successor.file(), file))) {
      throw new FullSweepNeeded();
    }
  }
}

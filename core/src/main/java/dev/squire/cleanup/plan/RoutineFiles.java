package dev.squire.cleanup.plan;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.lance.DirectoryLayout;
import dev.squire.lance.FileKind;
import dev.squire.lance.FileReference;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestScan;
import dev.squire.lance.Schema;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.store.StoredObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds, without a listing, the files of main that a routine run can come to delete or to report:
 * those that only removed versions need, and those of earlier sweeps. The planner judges them as it
 * would in a listing. A file that is missed here stays, and is an orphan to a later full sweep.
 */
final class RoutineFiles {
  private final Table table;
  private final PlanInputs inputs;
  private final FileUsage usage;
  private final CleanupSettings settings;
  private final FullSweepRecord record;
  private final Lookups lookups;
  private final boolean hasSidecars;

  /** By key, what the store has just shown. It counts before what the record says. */
  private final Map<String, StoredObject> found = new LinkedHashMap<>();

  private final List<StoredObject> lookedUp = new ArrayList<>();

  /** The inputs must know every manifest. */
  RoutineFiles(Table table, PlanInputs inputs, CleanupSettings settings, Lookups lookups) {
    this.table = table;
    this.inputs = inputs;
    this.usage = inputs.usage();
    this.settings = settings;
    this.record = requireNonNull(inputs.lastFullSweep());
    this.lookups = lookups;
    this.hasSidecars =
        record.hasSidecars()
            || inputs.heads().stream()
                .flatMap(head -> head.schema().columns().stream())
                .anyMatch(Schema.Column::blob);
  }

  /** With those that the inputs have listed. */
  List<TableFile> find(CleanupPlanner planner, Progress progress) {
    List<ManifestFile> removed = LazyLists.joined(planner.expiring(), inputs.window().copies());
    FileUsage.Group removedGroup = usage.group(removed);
    BitSet wanted = usage.unitsNeeded(removedGroup);
    wanted.andNot(usage.unitsNeeded(usage.group(planner.surviving())));
    if (hasSidecars && settings.hasUndoWindow()) {
      // The window's record counts their sidecars, by which an undo tells that they are whole.
      wanted.or(usage.unitsNeeded(usage.group(planner.expiring())));
    }
    BitSet unseen = (BitSet) wanted.clone();
    for (int index = 0; index < inputs.files().size(); index++) {
      unseen.clear(usage.unit(index));
    }
    lookups.requireRoomFor(unseen.cardinality() - record.objects().size());
    List<TableFile> remembered = wanted.isEmpty() ? List.of() : classify(record.objects());
    BitSet recalled = recall(remembered, wanted, unseen);
    lookUp(namesOf(unseen, removedGroup, progress));
    Set<String> pending = lookUpPending();
    for (int i = recalled.nextSetBit(0); i >= 0; i = recalled.nextSetBit(i + 1)) {
      String key = remembered.get(i).key();
      recalled.set(i, !found.containsKey(key) && !pending.contains(key));
    }
    return LazyLists.joined(
        LazyLists.joined(inputs.files(), LazyLists.of(recalled, remembered::get)),
        classify(List.copyOf(found.values())));
  }

  /** Those that the record lacked. */
  List<StoredObject> lookedUp() {
    return lookedUp;
  }

  /** Returns the indexes of the files that are wanted, and takes their units out of the unseen. */
  private BitSet recall(List<TableFile> remembered, BitSet wanted, BitSet unseen) {
    BitSet recalled = new BitSet();
    for (int index = 0; index < remembered.size(); index++) {
      TableFile file = remembered.get(index);
      int unit = usage.unit(file.unit());
      recalled.set(index, wanted.get(unit));
      // Its sidecars are written first, and a listing may have shown them alone.
      if (file.kind() != FileKind.BLOB) {
        unseen.clear(unit);
      }
    }
    return recalled;
  }

  /** The usage has only hashes, so one manifest that needs a unit is read again for its name. */
  private Set<FileReference> namesOf(BitSet units, FileUsage.Group users, Progress progress) {
    lookups.requireRoomFor(units.cardinality());
    Set<ManifestFile> manifests =
        new TreeSet<>(comparing(ManifestFile::id).thenComparing(ManifestFile::key));
    units.stream().forEach(unit -> manifests.add(usage.lastUser(unit, users)));
    lookups.spend(manifests.size());
    Set<FileReference> named = new HashSet<>();
    ManifestScan.Listener listener =
        new ManifestScan.Listener() {
          @Override
          public void read(ManifestFile file, Optional<Instant> commitTime) {}

          @Override
          public void needed(List<FileReference> files, int first, int last) {
            files.stream().filter(file -> units.get(usage.unit(file.unit()))).forEach(named::add);
          }

          @Override
          public void missed(ManifestFile file, RefusedException why) {
            throw new FullSweepNeeded();
          }
        };
    ManifestScan.run(table, List.copyOf(manifests), settings.accepted(), listener, progress);
    return named;
  }

  private void lookUp(Set<FileReference> named) {
    lookedUp.addAll(lookups.find(Lookups.keysInMain(named)));
    if (hasSidecars) {
      lookedUp.addAll(
          lookups.list(
              named.stream()
                  .filter(file -> file.kind() == FileKind.DATA)
                  .map(file -> file.unit() + "/")
                  .sorted()
                  .distinct()
                  .toList()));
    }
    lookedUp.forEach(object -> found.put(object.key(), object));
  }

  /**
   * A sweep counts only for a file that has not been replaced, which no record can show. Returns
   * the keys of the sweeps' files.
   */
  private Set<String> lookUpPending() {
    Set<String> keys = inputs.sweeps().fileKeys().orElseThrow(FullSweepNeeded::new);
    lookups
        .find(keys.stream().filter(key -> !PlanInputs.isListedInRoutineRun(key)).toList())
        .forEach(object -> found.put(object.key(), object));
    return keys;
  }

  private List<TableFile> classify(List<StoredObject> objects) {
    return DirectoryLayout.classify(objects, inputs.history().recordedRoots());
  }
}

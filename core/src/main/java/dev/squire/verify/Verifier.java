package dev.squire.verify;

import static java.util.Objects.requireNonNull;

import dev.squire.Internal;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.lance.FileKind;
import dev.squire.lance.FileLocator;
import dev.squire.lance.FileReference;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Checks that each file of each version exists at its recorded size. It only reads. */
public final class Verifier {
  /** Lists another directory that the table reads from; empty if it may not be looked into. */
  @Internal
  @FunctionalInterface
  public interface BaseLister {
    BaseLister NONE = base -> Optional.empty();

    Optional<List<StoredObject>> list(TableUri base);
  }

  private record Fault(String file, String what, boolean breaksReads) {}

  private final Table table;
  private final BaseLister baseLister;
  private final History history;
  private final List<StoredObject> objects;
  private final FileLocator locator;
  private final Map<String, Optional<FileLocator>> bases = new HashMap<>();

  /** Positions in the listing, since the names of a million files would not fit in memory. */
  private final BitSet checkedHere = new BitSet();

  /** The files that are missing, or lie in another base. */
  private final Set<String> checkedOthers = new HashSet<>();

  private final Map<Fault, List<VersionId>> faults = new LinkedHashMap<>();
  private final SortedMap<String, Long> lastWhole = new TreeMap<>();
  private final SortedSet<String> uncheckedBases = new TreeSet<>();
  private int versions;

  private Verifier(Table table, BaseLister baseLister) {
    this.table = table;
    this.baseLister = baseLister;
    // Files are listed after the manifests and before these are read. A manifest that can then
    // still be read had all its files during the listing, whatever writers and cleanups do.
    this.history = table.history();
    this.objects = table.list("");
    this.locator = new FileLocator(table.uri(), objects, history);
  }

  /**
   * Checks every version of every branch. Files in other bases are left unchecked.
   *
   * @param accepted the unclassified fields and flags that an administrator has vouched for
   * @throws RefusedException if a manifest may name files in a way that is not understood
   */
  public static Verification verify(Table table, Set<String> accepted, Progress progress) {
    return verify(table, accepted, BaseLister.NONE, progress);
  }

  /** As {@link #verify(Table, Set, Progress)}, and looks into other bases too. */
  @Internal
  public static Verification verify(
      Table table, Set<String> accepted, BaseLister baseLister, Progress progress) {
    Verifier verifier = new Verifier(table, baseLister);
    return verifier.checkAll(verifier.history.manifests(), accepted, progress);
  }

  /** Checks these manifests, which need not be in the history. */
  @Internal
  public static Verification verify(
      Table table,
      List<ManifestFile> manifests,
      Set<String> accepted,
      BaseLister baseLister,
      Progress progress) {
    return new Verifier(table, baseLister).checkAll(manifests, accepted, progress);
  }

  /**
   * Checks one version, which the caller should hold a pin on.
   *
   * @throws RefusedException if it may name files in a way that is not understood
   */
  @Internal
  public static Verification verify(Table table, Manifest version, BaseLister baseLister) {
    Verifier verifier = new Verifier(table, baseLister);
    verifier.check(version.requireUnderstood(Set.of()));
    verifier.versions++;
    return verifier.result();
  }

  private record Outcome(Optional<Manifest> manifest, Optional<String> damage) {}

  private Verification checkAll(
      List<ManifestFile> manifests, Set<String> accepted, Progress progress) {
    table.readEach(
        manifests,
        this::read,
        (file, outcome) -> {
          outcome.damage().ifPresent(why -> note(file, new Fault(file.key(), why, true)));
          outcome.manifest().ifPresent(found -> check(found.requireUnderstood(accepted)));
          progress.report("checking versions", ++versions, manifests.size());
        });
    return result();
  }

  private Outcome read(ManifestFile file) {
    try {
      return new Outcome(
          table.store().readListed(file.key(), key -> table.readIfPresent(file)), Optional.empty());
    } catch (RefusedException e) {
      if (!e.reason().equals(Table.MANIFEST_UNREADABLE)) {
        throw e;
      }
      return new Outcome(Optional.empty(), Optional.of("unreadable"));
    }
  }

  private void check(Manifest manifest) {
    ManifestFile file = manifest.file();
    boolean whole = true;
    for (FileReference reference : manifest.files()) {
      boolean vital = manifest.cannotBeReadWithout(reference);
      if (vital || reference.kind() == FileKind.TRANSACTION) {
        Optional<Fault> fault = inspect(file, reference, vital);
        fault.ifPresent(found -> note(file, found));
        whole &= fault.isEmpty() || !vital;
      }
    }
    if (whole && file.kind() == ManifestFile.Kind.ATTACHED) {
      lastWhole.merge(file.id().branch(), file.number(), Math::max);
    }
  }

  private Optional<Fault> inspect(ManifestFile manifest, FileReference file, boolean vital) {
    Optional<String> here = locator.directoryOf(manifest, file);
    if (here.isPresent()) {
      String key = here.get() + file.name();
      Optional<Integer> position = locator.positionOf(here.get(), file.name());
      position.ifPresentOrElse(checkedHere::set, () -> checkedOthers.add(key));
      return compare(key, position.map(objects::get), file, vital);
    }
    FileReference.Base base = requireNonNull(file.base());
    String directory = base.tableRoot() ? file.kind().directory() : "";
    String name = base.location() + "/" + directory + file.name();
    Optional<FileLocator> there = bases.computeIfAbsent(base.location(), location -> open(base));
    if (there.isPresent()) {
      checkedOthers.add(name);
      return compare(name, there.get().find(directory, file.name()), file, vital);
    }
    Optional<StoredObject> namesake = locator.findInAnyRoot(file, file.name());
    if (namesake.isEmpty()) {
      uncheckedBases.add(base.location());
      return Optional.empty();
    }
    checkedOthers.add(name);
    return compare(name, namesake, file, vital);
  }

  private Optional<FileLocator> open(FileReference.Base base) {
    return base.uri()
        .flatMap(uri -> baseLister.list(uri).map(listed -> new FileLocator(uri, listed)));
  }

  private static Optional<Fault> compare(
      String name, Optional<StoredObject> found, FileReference file, boolean vital) {
    if (found.isEmpty()) {
      return Optional.of(new Fault(name, "missing", vital));
    }
    long size = found.get().size();
    return file.size() == 0 || file.size() == size
        ? Optional.empty()
        : Optional.of(
            new Fault(name, "has %d bytes instead of %d".formatted(size, file.size()), vital));
  }

  private void note(ManifestFile manifest, Fault fault) {
    faults.computeIfAbsent(fault, key -> new ArrayList<>()).add(manifest.id());
  }

  private Verification result() {
    List<Verification.Problem> problems = new ArrayList<>();
    faults.forEach(
        (fault, ids) ->
            problems.add(
                new Verification.Problem(fault.file(), fault.what(), fault.breaksReads(), ids)));
    return new Verification(
        versions,
        checkedHere.cardinality() + checkedOthers.size(),
        problems,
        lastWhole,
        uncheckedBases);
  }
}

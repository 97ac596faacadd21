package dev.squire.lance;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every manifest of every branch, with the tags and branch records, as listed at one time. */
public final class History {
  private final SortedMap<String, List<ManifestFile>> chains;
  private final List<ManifestFile> unattached;
  private final Refs.Listing refs;

  /** Made when it is first asked for. Two threads would make the same list. */
  private volatile @Nullable List<ManifestFile> manifests;

  private History(
      SortedMap<String, List<ManifestFile>> chains,
      List<ManifestFile> unattached,
      Refs.Listing refs) {
    chains.values().removeIf(List::isEmpty);
    this.chains = chains;
    this.unattached = unattached;
    this.refs = refs;
  }

  static History of(List<ManifestFile> manifests, Refs.Listing refs) {
    SortedMap<String, List<ManifestFile>> chains = new TreeMap<>();
    byBranch(manifests)
        .forEach((branch, files) -> chains.put(branch, ManifestNames.chain(files.stream())));
    return new History(
        chains,
        manifests.stream().filter(file -> file.kind() != ManifestFile.Kind.ATTACHED).toList(),
        refs);
  }

  public boolean hasStaging() {
    return manifests().stream().anyMatch(file -> file.kind() == ManifestFile.Kind.STAGING);
  }

  /** Detached and staging manifests included. */
  public List<ManifestFile> manifests() {
    List<ManifestFile> all = manifests;
    if (all == null) {
      all =
          Stream.concat(chains.values().stream().flatMap(List::stream), unattached.stream())
              .sorted(comparing(ManifestFile::id))
              .toList();
      manifests = all;
    }
    return all;
  }

  /** Whether this very manifest is attached, and not another that has taken its name. */
  public boolean has(ManifestFile file) {
    return new VersionRange(file.number(), file.number())
        .of(chain(file.id().branch())).stream()
            .anyMatch(listed -> listed.identity().equals(file.identity()));
  }

  /** As it is once these attached manifests have been deleted. */
  public History without(List<ManifestFile> deleted) {
    SortedMap<String, List<ManifestFile>> left = new TreeMap<>(chains);
    byBranch(deleted)
        .forEach(
            (branch, files) -> {
              VersionRange range = VersionRange.across(files);
              List<ManifestFile> stay = new ArrayList<>(range.of(chain(branch)));
              stay.removeAll(new HashSet<>(files));
              left.put(branch, range.replaceIn(chain(branch), stay));
            });
    return new History(left, unattached, refs);
  }

  /** For a history of which only some ranges of main were listed: the rest is as it was. */
  History filledFrom(History earlier, List<VersionRange> listed) {
    List<ManifestFile> main = earlier.chain(VersionId.MAIN);
    for (VersionRange range : listed) {
      main = range.replaceIn(main, range.of(chain(VersionId.MAIN)));
    }
    SortedMap<String, List<ManifestFile>> filled = new TreeMap<>(chains);
    filled.put(VersionId.MAIN, main);
    return new History(filled, unattached, refs);
  }

  /** The newest manifest of main and of each recorded branch. */
  public List<ManifestFile> recordedHeads() {
    return chains.keySet().stream()
        .filter(this::isRecorded)
        .flatMap(branch -> head(branch).stream())
        .toList();
  }

  public Refs.Listing refs() {
    return refs;
  }

  /** The attached manifests of each branch, oldest first. None of the lists is empty. */
  public SortedMap<String, List<ManifestFile>> chains() {
    return Collections.unmodifiableSortedMap(chains);
  }

  public Optional<ManifestFile> head(String branch) {
    return Optional.ofNullable(chains.get(branch)).map(chain -> chain.get(chain.size() - 1));
  }

  public Optional<Branch> record(String branch) {
    return refs.branches().stream().filter(found -> found.name().equals(branch)).findFirst();
  }

  /** False for a root that is being made, is being deleted, or was left over. It is left alone. */
  public boolean isRecorded(String branch) {
    return branch.equals(VersionId.MAIN) || record(branch).isPresent();
  }

  /** The roots of main and of the recorded branches. */
  public Set<String> recordedRoots() {
    return chains.entrySet().stream()
        .filter(chain -> isRecorded(chain.getKey()))
        .map(chain -> chain.getValue().get(0).root())
        .collect(toSet());
  }

  List<ManifestFile> chain(String branch) {
    return chains.getOrDefault(branch, List.of());
  }

  private static Map<String, List<ManifestFile>> byBranch(List<ManifestFile> files) {
    return files.stream().collect(groupingBy(file -> file.id().branch()));
  }
}

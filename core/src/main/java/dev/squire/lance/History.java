package dev.squire.lance;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Every manifest of every branch, with the tags and branch records, as listed at one time. */
public final class History {
  private final List<ManifestFile> manifests;
  private final Refs.Listing refs;
  private final SortedMap<String, List<ManifestFile>> chains = new TreeMap<>();

  History(List<ManifestFile> manifests, Refs.Listing refs) {
    this.manifests = manifests.stream().sorted(comparing(ManifestFile::id)).toList();
    this.refs = refs;
    manifests.stream()
        .collect(groupingBy(file -> file.id().branch()))
        .forEach((branch, files) -> chains.put(branch, ManifestNames.chain(files.stream())));
    chains.values().removeIf(List::isEmpty);
  }

  /** Detached and staging manifests included. */
  public List<ManifestFile> manifests() {
    return manifests;
  }

  /** As it is once these have been deleted. */
  public History without(Set<ManifestFile> deleted) {
    return new History(manifests.stream().filter(file -> !deleted.contains(file)).toList(), refs);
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
}

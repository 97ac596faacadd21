package dev.squire.lance;

import dev.squire.Environment;
import dev.squire.store.BulkDeleter;
import dev.squire.store.KeyRange;
import dev.squire.store.ObjectStore;
import dev.squire.store.ParallelListing;
import dev.squire.store.StoredObject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lists the manifests of a history, or only those of main that an earlier look leaves in doubt.
 * {@link Table} says what each way is sure of.
 */
final class HistoryLister {
  /** Leaving out fewer manifests than fill a page saves no request. */
  private static final int FEWEST_LEFT_OUT = 1000;

  private static final String LOWEST_KEY = ManifestNames.DIRECTORY + "!";
  private static final String HIGHEST_KEY = ManifestNames.DIRECTORY + "\uD7FF";

  private final ObjectStore store;
  private final Environment environment;
  private final Refs.Listing refs;

  /**
   * @param refs listed before the manifests. Lance writes a branch's manifest before its record, so
   *     each of these records then has one
   */
  HistoryLister(ObjectStore store, Environment environment, Refs.Listing refs) {
    this.store = store;
    this.environment = environment;
    this.refs = refs;
  }

  History whole() {
    return withBranches(manifestsIn(ManifestNames.DIRECTORY));
  }

  History since(History earlier, List<ManifestFile> ofInterest) {
    ManifestFile head = earlier.head(VersionId.MAIN).orElseThrow();
    // Only under inverted names is a range of versions also a range of keys.
    if (!ManifestNames.isInverted(head)) {
      return whole();
    }
    List<StoredObject> newest = store.list(new KeyRange(LOWEST_KEY, head.key(), 1));
    return newest.contains(head.object())
        ? updated(earlier, ManifestNames.among(newest).toList(), ofInterest)
        : whole();
  }

  History recheck(History earlier, List<ManifestFile> ofInterest) {
    ManifestFile head = earlier.head(VersionId.MAIN).orElseThrow();
    return store.stat(head.key()).filter(now -> now.etag().equals(head.object().etag())).isPresent()
        ? updated(earlier, List.of(head), ofInterest)
        : whole();
  }

  /**
   * @param newest stand for main from its earlier head on
   */
  private History updated(
      History earlier, List<ManifestFile> newest, List<ManifestFile> ofInterest) {
    long head = earlier.head(VersionId.MAIN).orElseThrow().number();
    List<ManifestFile> older =
        ofInterest.stream().filter(file -> file.root().isEmpty() && file.number() < head).toList();
    List<ManifestFile> found = new ArrayList<>(newest);
    List<VersionRange> replaced = new ArrayList<>(List.of(VersionRange.from(head)));
    if (!older.isEmpty()) {
      List<String> keys = older.stream().map(ManifestFile::key).toList();
      environment.fetchEach(
          BulkDeleter.batches(keys),
          store::statAll,
          (batch, objects) -> ManifestNames.among(objects).forEach(found::add));
      Set<String> asked = new HashSet<>(keys);
      VersionRange range = VersionRange.across(older);
      range.of(earlier.chain(VersionId.MAIN)).stream()
          .filter(file -> !asked.contains(file.key()))
          .forEach(found::add);
      replaced.add(range);
    }
    return withBranches(found.stream()).filledFrom(earlier, replaced);
  }

  History around(List<ManifestFile> known) {
    List<ManifestFile> run = longestRun(known);
    if (run.size() < FEWEST_LEFT_OUT + 2 || !ManifestNames.isInverted(run.get(0))) {
      return whole();
    }
    ManifestFile oldest = run.get(0);
    ManifestFile newest = run.get(run.size() - 1);
    List<StoredObject> found = new ArrayList<>();
    environment.fetchEach(
        List.of(
            new KeyRange(LOWEST_KEY, newest.key(), 1),
            new KeyRange(oldest.key(), HIGHEST_KEY, ObjectStore.MAX_DELETE_BATCH)),
        store::list,
        (range, objects) -> found.addAll(objects));
    // Otherwise the table has been replaced, or another cleanup has begun on the run.
    if (!found.contains(oldest.object()) || !found.contains(newest.object())) {
      return whole();
    }
    return withBranches(
        Stream.concat(ManifestNames.among(found), run.subList(1, run.size() - 1).stream()));
  }

  /** Of main's versions among these, the most that follow each other without a gap. */
  private static List<ManifestFile> longestRun(List<ManifestFile> manifests) {
    List<ManifestFile> chain =
        ManifestNames.chain(manifests.stream().filter(file -> file.root().isEmpty()));
    List<ManifestFile> longest = List.of();
    int start = 0;
    for (int end = 1; end <= chain.size(); end++) {
      if (end == chain.size() || chain.get(end).number() != chain.get(end - 1).number() + 1) {
        longest = end - start > longest.size() ? chain.subList(start, end) : longest;
        start = end;
      }
    }
    return longest;
  }

  private History withBranches(Stream<ManifestFile> main) {
    History history =
        History.of(Stream.concat(main, manifestsIn(ManifestNames.BRANCH_ROOTS)).toList(), refs);
    if (history.head(VersionId.MAIN).isEmpty()) {
      throw new NoTableException(store.uri());
    }
    return history;
  }

  private Stream<ManifestFile> manifestsIn(String directory) {
    return ManifestNames.among(ParallelListing.of(store, directory, environment));
  }
}

package dev.squire.lance;

import dev.squire.Environment;
import dev.squire.Internal;
import dev.squire.RefusedException;
import dev.squire.store.ObjectStore;
import dev.squire.store.ParallelListing;
import dev.squire.store.RequestLimits;
import dev.squire.store.S3Settings;
import dev.squire.store.StoreSettings;
import dev.squire.store.StoredObject;
import dev.squire.store.Stores;
import dev.squire.store.TableUri;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A Lance table in a store. It remembers nothing: every call asks the store. */
public final class Table implements AutoCloseable {
  /** The reason of the refusal to read a damaged manifest. */
  @Internal public static final String MANIFEST_UNREADABLE = "ManifestUnreadable";

  @Internal public static final String MANIFEST_VANISHED = "ManifestVanished";

  private static final String VERSIONS = FileKind.MANIFEST.directory();

  /** A parsed manifest takes several times its size. */
  private static final long BYTES_IN_FLIGHT = 32 << 20;

  private final ObjectStore store;
  private final Environment environment;
  private final Refs refs;

  /** Sends no request. Whoever opened the store closes it, or this table. */
  @Internal
  public Table(ObjectStore store, Environment environment) {
    this.store = store;
    this.environment = environment;
    this.refs = new Refs(store, environment);
  }

  /**
   * Opens a table in any kind of store. Sends no request, so a missing table shows only when it is
   * used.
   *
   * @param variables the store's settings as an environment has them, such as {@code
   *     System.getenv()}
   */
  public static Table open(TableUri uri, Map<String, String> variables, RequestLimits limits) {
    return open(uri, Stores.settingsFromEnvironment(uri, variables), limits);
  }

  /**
   * As the other {@code open}, for a table in S3 or on disk.
   *
   * @param settings unused for a local table
   */
  public static Table open(TableUri uri, S3Settings settings, RequestLimits limits) {
    if (uri.localPath().isEmpty() && !uri.scheme().equals("s3")) {
      throw new IllegalArgumentException(
          "%s is not in S3. Open it with a map of its store's variables, not with S3Settings."
              .formatted(uri));
    }
    return open(uri, (StoreSettings) settings, limits);
  }

  @Internal
  public static Table open(TableUri uri, StoreSettings settings, RequestLimits limits) {
    return new Table(Stores.open(uri, settings, limits), Environment.system());
  }

  public TableUri uri() {
    return store.uri();
  }

  @Internal
  public ObjectStore store() {
    return store;
  }

  @Internal
  public Environment environment() {
    return environment;
  }

  /** The store's time, as well as it can be told without writing. It may be wrong. */
  @Internal
  public Instant estimateTime() {
    return store.estimateTime(VERSIONS);
  }

  /** Lance's storage options for this table, credentials included. It may send a request. */
  @Internal
  public Map<String, String> engineOptions(StoreSettings settings) {
    return Stores.providerOf(uri()).engineOptions(store, settings, VERSIONS);
  }

  @Internal
  public Refs refs() {
    return refs;
  }

  /**
   * The versions of a branch, oldest first. Never empty.
   *
   * @throws NoTableException if there is no table
   * @throws VersionNotFoundException if there is no such branch
   */
  public List<ManifestFile> versions(String branch) {
    List<ManifestFile> chain =
        Refs.isBranchName(branch)
            ? ManifestNames.chain(
                ManifestNames.among(list(ManifestNames.rootOf(branch) + ManifestNames.DIRECTORY))
                    .filter(file -> file.id().branch().equals(branch)))
            : List.of();
    if (!chain.isEmpty()) {
      return chain;
    }
    if (branch.equals(VersionId.MAIN)) {
      throw new NoTableException(store.uri());
    }
    versions(VersionId.MAIN);
    throw new VersionNotFoundException(
        "%s has no branch '%s'. Check the name.".formatted(store.uri(), branch));
  }

  /** The last of {@link #versions}. */
  public ManifestFile head(String branch) {
    List<ManifestFile> chain = versions(branch);
    return chain.get(chain.size() - 1);
  }

  /**
   * @throws NoTableException if there is no table
   */
  @Internal
  public History history() {
    return lister().whole();
  }

  /**
   * The {@linkplain History#manifests manifests of the history}, without a look at its tags.
   *
   * @throws NoTableException if there is no table
   */
  @Internal
  public List<ManifestFile> manifests() {
    Refs.Listing none = new Refs.Listing(List.of(), Set.of(), List.of());
    return new HistoryLister(store, environment, none).whole().manifests();
  }

  /**
   * As {@link #history}, without listing all of a long main branch again. Of its manifests, only
   * those in {@code ofInterest} and those from the earlier head on are sure to be current, and
   * detached and staging ones may be missing.
   *
   * @throws NoTableException if there is no table
   */
  @Internal
  public History historySince(History earlier, List<ManifestFile> ofInterest) {
    return lister().since(earlier, ofInterest);
  }

  /**
   * As {@link #historySince}, without a look for newer versions of main. On a disk, and under plain
   * names, that look goes through all of its manifests.
   *
   * @throws NoTableException if there is no table
   */
  @Internal
  public History historyRechecked(History earlier, List<ManifestFile> ofInterest) {
    return lister().recheck(earlier, ofInterest);
  }

  /**
   * As {@link #history}, for a caller that looks for manifests other than those it knows. Of a long
   * unbroken run of them on main, only the two ends are listed. So it may show one that has gone.
   *
   * <p>It lists every number that was free, so it finds what an undo or a late writer has put into
   * a gap. A number within the run is free only once another cleanup has removed it. An undo then
   * writes the same manifest back, and any other writer has taken longer than {@code keep.within}.
   *
   * @throws NoTableException if there is no table
   */
  @Internal
  public History historyAround(List<ManifestFile> known) {
    return lister().around(known);
  }

  private HistoryLister lister() {
    return new HistoryLister(store, environment, refs.list());
  }

  /** As {@link ObjectStore#list(String)}, and faster for a directory that may be large. */
  @Internal
  public List<StoredObject> list(String directory) {
    return ParallelListing.of(store, directory, environment);
  }

  /** Looks for one version without a listing. */
  public Optional<ManifestFile> find(VersionId id) {
    if (id.number() < 0 || !Refs.isBranchName(id.branch())) {
      return Optional.empty();
    }
    return ManifestNames.keysOf(id).stream()
        .flatMap(key -> store.stat(key).stream())
        .findFirst()
        .flatMap(ManifestNames::parse);
  }

  /**
   * Empty if the manifest has gone since it was listed.
   *
   * @throws RefusedException if it is damaged
   */
  @Internal
  public Optional<Manifest> readIfPresent(ManifestFile file) {
    return ManifestReader.read(store, file);
  }

  /**
   * @throws RefusedException if the manifest is damaged, or has gone since it was listed
   */
  @Internal
  public Manifest read(ManifestFile file) {
    return readIfPresent(file).orElseThrow(() -> vanished(file));
  }

  /**
   * The commit that made a version. Empty if it has gone or its writer kept none, which says
   * nothing about what that commit did.
   *
   * @throws RefusedException if it is damaged
   */
  @Internal
  public Optional<Transaction> transaction(Manifest manifest) {
    return TransactionReader.read(store, manifest);
  }

  /** As {@link Environment#fetchEach}, with fewer at a time the larger the manifests are. */
  @Internal
  public <R> void readEach(
      List<ManifestFile> files,
      Function<ManifestFile, R> read,
      BiConsumer<ManifestFile, R> consume) {
    environmentFor(files).fetchEach(files, read, consume);
  }

  /** It has no more of these manifests in flight than memory allows. */
  @Internal
  public Environment environmentFor(List<ManifestFile> files) {
    long largest = files.stream().mapToLong(file -> file.object().size()).max().orElse(0);
    return environment.limitedTo(BYTES_IN_FLIGHT / (largest + 1));
  }

  /** The refusal for a manifest that had to be read, and was not there. */
  @Internal
  public static RefusedException vanished(ManifestFile file) {
    return new RefusedException(
        MANIFEST_VANISHED,
        "%s was listed but is gone, so what it needs is unknown. Another cleanup may be running; try again."
            .formatted(file.key()));
  }

  /**
   * @throws NoTableException if there is no table
   * @throws VersionNotFoundException if it has no such version
   */
  public ManifestFile resolve(VersionSelector selector) {
    return new VersionResolver(this).resolve(selector);
  }

  @Override
  public void close() {
    store.close();
  }
}

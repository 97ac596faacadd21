package dev.squire.lance;

import static java.util.stream.Collectors.toSet;

import dev.squire.RefusedException;
import dev.squire.lance.internal.Wire;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

/** One version of a table. */
public final class Manifest {
  private static final String AUTO_CLEANUP = "lance.auto_cleanup.";
  private static final int REPLACED_COLUMN = -2;

  /**
   * A segment of an index.
   *
   * @param id its directory under {@code _indices/}
   * @param type the name of its details message, such as {@code BTreeIndexDetails}; may be empty
   * @param fragments the ids of those that it covers, as a portable Roaring bitmap; may be empty
   * @param coveringIds the further columns whose values it stores
   * @param sourceVersion the version whose rows it was built from, or for most kinds last extended
   *     with
   */
  public record Index(
      UUID id,
      String name,
      String type,
      int formatVersion,
      List<Integer> columnIds,
      ByteBuffer fragments,
      List<Integer> coveringIds,
      long sourceVersion) {}

  /**
   * A horizontal slice of the table.
   *
   * @param rows deleted ones included; 0 if an old writer did not record it
   * @param bytes the size of its data files; 0 if an old writer did not record it
   */
  public record Fragment(long id, long rows, long deletedRows, long bytes) {
    public long liveRows() {
      return rows - deletedRows;
    }
  }

  private final ManifestFile file;
  private final Wire.Manifest wire;
  private final Wire.IndexSection indexSection;
  private final List<FileReference> files;
  private final Set<String> optionalUnits;
  private final List<Feature> unclassified;

  Manifest(ManifestFile file, Wire.Manifest wire, Wire.IndexSection indexSection) {
    this.file = file;
    this.wire = wire;
    this.indexSection = indexSection;
    this.files = FileReferences.of(wire, indexSection);
    this.optionalUnits = FileReferences.optionalUnits(indexSection);
    this.unclassified = FeatureClassifier.unclassified(wire, indexSection);
    // Damage must show here, where the reader can name the manifest.
    wire.getFragmentsList().forEach(fragment -> DeletedRows.count(fragment.getDeletionFile()));
  }

  public ManifestFile file() {
    return file;
  }

  /** By the writer's clock, so it need not rise from one version to the next. */
  public Optional<Instant> commitTime() {
    long seconds = wire.getTimestamp().getSeconds();
    return seconds > 0 && seconds < 100_000_000_000L
        ? Optional.of(Instant.ofEpochSecond(seconds, wire.getTimestamp().getNanos()))
        : Optional.empty();
  }

  public int fragmentCount() {
    return wire.getFragmentsCount();
  }

  public List<Fragment> fragments() {
    return wire.getFragmentsList().stream().map(Manifest::fragment).toList();
  }

  List<Wire.DataFragment> wireFragments() {
    return wire.getFragmentsList();
  }

  private static Fragment fragment(Wire.DataFragment fragment) {
    List<Long> sizes =
        fragment.getFilesList().stream().map(Wire.DataFile::getFileSizeBytes).toList();
    return new Fragment(
        fragment.getId(),
        fragment.getPhysicalRows(),
        DeletedRows.count(fragment.getDeletionFile()),
        sizes.contains(0L) ? 0 : sizes.stream().mapToLong(size -> size).sum());
  }

  /** The ids of the fragments that a later version still has, in the same files. */
  public Set<Long> fragmentsUntouchedIn(Manifest later) {
    Map<Long, List<Object>> theirs = new HashMap<>();
    later
        .wire
        .getFragmentsList()
        .forEach(fragment -> theirs.put(fragment.getId(), contents(fragment)));
    return wire.getFragmentsList().stream()
        .filter(fragment -> contents(fragment).equals(theirs.get(fragment.getId())))
        .map(Wire.DataFragment::getId)
        .collect(toSet());
  }

  /** By the id of each fragment, the data files that hold any of these columns. */
  public Map<Long, List<String>> filesHolding(List<Integer> columnIds) {
    Map<Long, List<String>> files = new HashMap<>();
    for (Wire.DataFragment fragment : wire.getFragmentsList()) {
      files.put(
          fragment.getId(),
          fragment.getFilesList().stream()
              .filter(data -> !Collections.disjoint(data.getFieldsList(), columnIds))
              .map(Wire.DataFile::getPath)
              .toList());
    }
    return files;
  }

  /** The ids of those in which a data file holds a column that another file has superseded. */
  public Set<Long> fragmentsWithReplacedColumns() {
    return wire.getFragmentsList().stream()
        .filter(
            fragment ->
                fragment.getFilesList().stream()
                    .anyMatch(data -> data.getFieldsList().contains(REPLACED_COLUMN)))
        .map(Wire.DataFragment::getId)
        .collect(Collectors.toSet());
  }

  /** By the path of each data file, the id of its fragment. */
  public Map<String, Long> fragmentsByDataFile() {
    Map<String, Long> ids = new HashMap<>();
    for (Wire.DataFragment fragment : wire.getFragmentsList()) {
      fragment.getFilesList().forEach(data -> ids.put(data.getPath(), fragment.getId()));
    }
    return ids;
  }

  private static List<Object> contents(Wire.DataFragment fragment) {
    return List.of(
        fragment.getFilesList().stream().map(Wire.DataFile::getPath).toList(),
        fragment.getDeletionFile(),
        fragment.getOverlaysList());
  }

  public long rowCount() {
    return fragments().stream().mapToLong(Fragment::liveRows).sum();
  }

  /** The reader's and the writer's flags together. */
  public long featureFlags() {
    return wire.getReaderFeatureFlags() | wire.getWriterFeatureFlags();
  }

  /** The settings of the cleanup that Lance runs inside writers; empty if that is off. */
  public SortedMap<String, String> autoCleanup() {
    return config().containsKey(AUTO_CLEANUP + "interval")
            || config().containsKey(AUTO_CLEANUP + "policy_interval")
        ? autoCleanupSettings()
        : new TreeMap<>();
  }

  /** As {@link #autoCleanup}, also where a missing interval keeps it from running. */
  public SortedMap<String, String> autoCleanupSettings() {
    SortedMap<String, String> settings = new TreeMap<>(config());
    settings.keySet().removeIf(key -> !key.startsWith(AUTO_CLEANUP));
    return settings;
  }

  public List<Index> indexes() {
    return indexSection.getIndicesList().stream()
        .map(
            index ->
                new Index(
                    uuid(index.getUuid().getUuid().asReadOnlyByteBuffer()),
                    index.getName(),
                    index.getIndexDetails().getTypeUrl().replaceFirst(".*[./]", ""),
                    index.getIndexVersion(),
                    index.getFieldsList(),
                    index.getFragmentBitmap().asReadOnlyByteBuffer(),
                    index.getCoveringFieldsList(),
                    index.getDatasetVersion()))
        .toList();
  }

  private static UUID uuid(ByteBuffer bytes) {
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  Wire.IndexSection indexSection() {
    return indexSection;
  }

  public Schema schema() {
    return Schema.of(wire);
  }

  /** That of its data files, such as {@code 2.1}. */
  public String fileFormat() {
    return wire.hasDataFormat() ? wire.getDataFormat().getVersion() : "0.1";
  }

  public Map<String, String> config() {
    return wire.getConfigMap();
  }

  public Map<String, String> tableMetadata() {
    return wire.getTableMetadataMap();
  }

  /** Where in the manifest's file its transaction is, if it is there. */
  OptionalLong transactionOffset() {
    if (wire.hasTransactionSection()) {
      return OptionalLong.of(wire.getTransactionSection());
    }
    return wire.hasOldTransactionSection()
        ? OptionalLong.of(wire.getOldTransactionSection())
        : OptionalLong.empty();
  }

  /** Whether rows may lie in a write-ahead log, where no manifest shows them. */
  public boolean hasMemWal() {
    return memWalDetails().isPresent();
  }

  /** The message that says where its MemWAL is, and how much of that it has merged. */
  public Optional<ByteBuffer> memWalDetails() {
    return indexSection.getIndicesList().stream()
        .filter(index -> index.getName().equals("__lance_mem_wal"))
        .map(index -> index.getIndexDetails().getValue().asReadOnlyByteBuffer())
        .findFirst();
  }

  /** Whether its blobs are a table of their own under {@code _blobs/}, as up to Lance 0.39. */
  public boolean hasNestedBlobTable() {
    return wire.getBlobDatasetVersion() != 0;
  }

  /** Whether its rows may point at blobs that belong to none of its data files. */
  public boolean hasManagedBlobs() {
    return (featureFlags() & FeatureFlags.MANAGED_BLOBS) != 0;
  }

  /** The other directories that it lists, whether or not it names a file in them. */
  public List<FileReference.Base> bases() {
    return wire.getBasePathsList().stream()
        .map(base -> new FileReference.Base(base.getPath(), base.getIsDatasetRoot()))
        .toList();
  }

  /** By the id of each fragment whose deleted rows are in no file, their bitmap. */
  public Map<Long, ByteBuffer> inlineDeletions() {
    Map<Long, ByteBuffer> bitmaps = new HashMap<>();
    for (Wire.DataFragment fragment : wire.getFragmentsList()) {
      if (fragment.getDeletionFile().hasInlineRows()) {
        bitmaps.put(
            fragment.getId(), fragment.getDeletionFile().getInlineRows().asReadOnlyByteBuffer());
      }
    }
    return bitmaps;
  }

  /** The major version of the Lance that wrote it; 0 also if it does not say. */
  public int writerRelease() {
    String major = wire.getWriterVersion().getVersion().replaceFirst("\\..*", "");
    return major.matches("\\d{1,9}") ? Integer.parseInt(major) : 0;
  }

  /** Whether a later version has its bases and its clustering, and hands out no id again. */
  public boolean isContinuedBy(Manifest later) {
    Wire.Manifest next = later.wire;
    return Set.copyOf(wire.getBasePathsList()).equals(Set.copyOf(next.getBasePathsList()))
        && wire.getClusteringsList().equals(next.getClusteringsList())
        && wire.getMaxClusteringId() <= next.getMaxClusteringId()
        && wire.getMaxFragmentId() <= next.getMaxFragmentId()
        && wire.getMaxAllocatedFieldId() <= next.getMaxAllocatedFieldId()
        && wire.getNextRowId() <= next.getNextRowId();
  }

  /** Every file that this version needs. Complete only if {@link #requireUnderstood} passes. */
  public List<FileReference> files() {
    return files;
  }

  /** The {@link #files}, and what stands for those that only its rows name. */
  public List<FileReference> filesToKeep() {
    return FileReferences.toKeep(files, featureFlags());
  }

  /** Whether readers cannot do without the file. They can without a transaction. */
  public boolean cannotBeReadWithout(FileReference reference) {
    return reference.kind() != FileKind.TRANSACTION
        && !(reference.kind() == FileKind.INDEX && optionalUnits.contains(reference.unit()));
  }

  /**
   * @param accepted the names of features that an administrator has vouched for
   * @throws RefusedException if it has any other field or flag that might name files
   */
  public Manifest requireUnderstood(Set<String> accepted) {
    for (Feature feature : unclassified) {
      if (!feature.acceptable()) {
        throw new RefusedException(
            "UnsupportedFeature",
            "%s uses %s, which needs files that Squire cannot find. Upgrade Squire, or maintain this table with Lance."
                .formatted(file.key(), feature.name()));
      }
    }
    List<String> unknown =
        unclassified.stream().map(Feature::name).filter(name -> !accepted.contains(name)).toList();
    if (!unknown.isEmpty()) {
      throw new RefusedException(
          "UnclassifiedFeature",
          "%s has a field or flag that this Squire does not know: %s. It may name files or keep versions. Upgrade Squire; if you know that it does neither, accept it for cleanup with --accept or spec.acceptUnclassified."
              .formatted(file.key(), String.join(", ", unknown)));
    }
    return this;
  }
}

package dev.squire.fake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.squire.lance.VersionId;
import dev.squire.lance.internal.TransactionWire;
import dev.squire.lance.internal.Wire;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiConsumer;

/**
 * Commits real manifests over empty files. It keeps its own account of what each version needs, so
 * that Squire's enumeration is never its own judge.
 */
public final class FakeLance {
  /** A data, overlay, deletion or index file: its number and the branch that wrote it. */
  public record Part(Kind kind, long number, String branch) {
    /** The ways in which a manifest can name a file. */
    public enum Kind {
      DATA,
      OVERLAY,
      DELETION,
      INDEX,
      /** No file. Its number is the last generation of the {@link FakeShard} that is merged. */
      MEM_WAL
    }

    public List<String> keys() {
      String root = root(branch);
      return switch (kind) {
        case DATA ->
            List.of(
                root + "data/" + number + ".lance",
                root + "data/" + number + "/" + "0".repeat(32) + ".blob");
        case OVERLAY -> List.of(root + "data/" + number + ".lance");
        case DELETION -> List.of(root + "_deletions/" + number + "-1-" + number + ".arrow");
        case INDEX -> List.of(root + "_indices/" + new UUID(0, number) + "/index.idx");
        case MEM_WAL -> List.of();
      };
    }
  }

  /** A version that has been committed. */
  public record Version(
      VersionId id, String key, List<Part> parts, Set<String> needs, Instant committed) {
    /** The last generation that it has merged; -1 if it has no MemWAL. */
    public long merged() {
      return parts.stream()
          .filter(part -> part.kind() == Part.Kind.MEM_WAL)
          .mapToLong(Part::number)
          .findAny()
          .orElse(-1);
    }
  }

  // The numbers of operations in a transaction.
  public static final int APPEND = 100;
  public static final int OVERWRITE = 102;

  public static final Wire.Field WIDE_FIELD =
      Wire.Field.newBuilder().setNameBytes(ByteString.copyFromUtf8("x".repeat(64 << 10))).build();

  private final FakeBucket bucket;
  private final boolean oldNames;
  private final Map<String, Version> committed = new TreeMap<>();
  private final Map<ByteBuffer, Version> byContent = new HashMap<>();
  private long nextNumber = 1;
  private boolean declaresBlobs;
  private boolean hideOverlays;
  private long flags;
  private boolean wide;

  public FakeLance(FakeBucket bucket, boolean oldNames) {
    this.bucket = bucket;
    this.oldNames = oldNames;
  }

  /** From now on the schema has the blob column that the sidecars of a data file call for. */
  public void declareBlobColumn() {
    declaresBlobs = true;
  }

  /** From now on Squire sees manifests as a walker that had forgotten overlays would. */
  public void hideOverlays() {
    hideOverlays = true;
  }

  /** Every manifest from now on has these feature flags. */
  public void setFlags(long flags) {
    this.flags = flags;
  }

  /** From now on a wide schema makes manifests so large that Squire reads only part of some. */
  public void widen() {
    wide = true;
  }

  /** Uploads a file that nothing names yet. */
  public Part write(Part.Kind kind, String branch) {
    Part part = new Part(kind, nextNumber++, branch);
    part.keys().forEach(key -> bucket.put(key, "x"));
    return part;
  }

  /** Commits one new data file to main, in place of all others. */
  public Version overwrite() {
    return commitNext("main", List.of(write(Part.Kind.DATA, "main")));
  }

  /** Commits to main that the generations up to this one are merged. */
  public Version merge(long generation) {
    List<Part> parts =
        new ArrayList<>(versions("main").isEmpty() ? List.of() : head("main").parts());
    parts.removeIf(part -> part.kind() == Part.Kind.MEM_WAL);
    parts.add(new Part(Part.Kind.MEM_WAL, generation, "main"));
    return commitNext("main", parts);
  }

  public Version commitNext(String branch, List<Part> parts) {
    return commit(
        new VersionId(branch, versions(branch).isEmpty() ? 1 : head(branch).id().number() + 1),
        parts);
  }

  public Version commit(VersionId id, List<Part> parts) {
    return commit(id, parts, bucket.now(), bucket::put);
  }

  /** Writes a manifest of the same name and size, which names another transaction file. */
  public Version replace(Version old, BiConsumer<String, byte[]> put) {
    return commit(old.id(), old.parts(), old.committed(), put);
  }

  private Version commit(
      VersionId id, List<Part> parts, Instant time, BiConsumer<String, byte[]> put) {
    String transaction = (id.number() - 1) + "-" + (1_000_000 + nextNumber++) + ".txn";
    String root = root(id.branch());
    Set<String> needs = new TreeSet<>(Set.of(root + "_transactions/" + transaction));
    needs.forEach(key -> bucket.put(key, "x"));
    parts.forEach(part -> needs.addAll(part.keys()));
    Version version = new Version(id, key(id), List.copyOf(parts), needs, time);
    byte[] content = encode(version, transaction);
    byContent.put(ByteBuffer.wrap(content), version);
    put.accept(version.key(), content);
    committed.put(version.key(), version);
    return version;
  }

  public void tag(String name, VersionId id) {
    bucket.put(
        "_refs/tags/" + name + ".json",
        "{\"branch\":\"%s\",\"version\":%d}".formatted(id.branch(), id.number()));
  }

  public void record(String branch, VersionId fork) {
    bucket.put(
        "_refs/branches/" + branch + ".json",
        "{\"parentBranch\":\"%s\",\"parentVersion\":%d}".formatted(fork.branch(), fork.number()));
  }

  /** Every version there ever was, by key. */
  public Map<String, Version> committed() {
    return committed;
  }

  /** The version whose manifest the object is an exact copy of; null if there is none. */
  public Version versionIn(String key) {
    return byContent.get(ByteBuffer.wrap(bucket.content(key)));
  }

  /** Those whose manifests exist. */
  public List<Version> versions() {
    return committed.values().stream()
        .filter(version -> bucket.has(version.key()))
        .sorted(comparing(Version::id))
        .toList();
  }

  public List<Version> versions(String branch) {
    return versions().stream().filter(version -> version.id().branch().equals(branch)).toList();
  }

  public Version head(String branch) {
    List<Version> chain = versions(branch);
    return chain.get(chain.size() - 1);
  }

  public boolean isWhole(Version version) {
    return bucket.has(version.key()) && version.needs().stream().allMatch(bucket::has);
  }

  /** A manifest file: the index section, the manifest and the footer. */
  public static byte[] frame(Wire.Manifest.Builder manifest, Wire.IndexSection indexes) {
    return frame(manifest.setIndexSection(0), List.of(indexes.toByteString()));
  }

  /** The same, with the transaction after the index section. */
  public static byte[] frame(
      Wire.Manifest.Builder manifest, Wire.IndexSection indexes, ByteString transaction) {
    manifest.setIndexSection(0).setTransactionSection(4L + indexes.getSerializedSize());
    return frame(manifest, List.of(indexes.toByteString(), transaction));
  }

  /** The transaction that this manifest names, with an operation that lists these fragments. */
  public static ByteString transaction(
      Wire.ManifestOrBuilder manifest, int operation, List<Wire.DataFragment> fragments) {
    String[] name = manifest.getTransactionFile().split("[-.]", -1);
    UnknownFieldSet.Field.Builder listed = UnknownFieldSet.Field.newBuilder();
    fragments.forEach(
        f -> listed.addLengthDelimited(f.toBuilder().clearId().build().toByteString()));
    ByteString content =
        UnknownFieldSet.newBuilder().addField(1, listed.build()).build().toByteString();
    return TransactionWire.Transaction.newBuilder()
        .setReadVersion(Long.parseLong(name[0]))
        .setUuid(name[1])
        .setUnknownFields(
            UnknownFieldSet.newBuilder().mergeLengthDelimitedField(operation, content).build())
        .build()
        .toByteString();
  }

  private static byte[] frame(Wire.Manifest.Builder manifest, List<ByteString> sections) {
    byte[] message = manifest.build().toByteArray();
    int offset = sections.stream().mapToInt(section -> 4 + section.size()).sum();
    ByteBuffer file =
        ByteBuffer.allocate(offset + 4 + message.length + 16).order(ByteOrder.LITTLE_ENDIAN);
    sections.forEach(section -> section.copyTo(file.putInt(section.size())));
    return file.putInt(message.length)
        .put(message)
        .putLong(offset)
        .putShort((short) 0)
        .putShort((short) 2)
        .put("LANC".getBytes(UTF_8))
        .array();
  }

  private byte[] encode(Version version, String transaction) {
    Wire.Manifest.Builder manifest =
        Wire.Manifest.newBuilder()
            .setVersion(version.id().number())
            .setReaderFeatureFlags(flags)
            .setWriterFeatureFlags(flags)
            .setTransactionFile(transaction);
    if (declaresBlobs) {
      manifest.addFieldsBuilder().setName("picture").setExtensionName("lance.blob.v2");
    }
    Instant now = version.committed();
    manifest.getTimestampBuilder().setSeconds(now.getEpochSecond()).setNanos(now.getNano());
    Wire.IndexSection.Builder indexes = Wire.IndexSection.newBuilder();
    for (Part part : version.parts()) {
      Wire.DataFile.Builder data = Wire.DataFile.newBuilder().setPath(part.number() + ".lance");
      Wire.DeletionFile.Builder deletion =
          Wire.DeletionFile.newBuilder().setReadVersion(1).setId(part.number());
      Wire.IndexMetadata.Builder index = Wire.IndexMetadata.newBuilder();
      index
          .getUuidBuilder()
          .setUuid(ByteString.copyFrom(ByteBuffer.allocate(16).putLong(8, part.number())));
      if (!part.branch().equals(version.id().branch())) {
        int base = manifest.getBasePathsCount();
        manifest
            .addBasePathsBuilder()
            .setId(base)
            .setIsDatasetRoot(true)
            .setPath("s3://lake/t.lance/" + root(part.branch()));
        data.setBaseId(base);
        deletion.setBaseId(base);
        index.setBaseId(base);
      }
      Wire.DataFragment.Builder fragment = manifest.addFragmentsBuilder().setId(part.number());
      switch (part.kind()) {
        case DATA -> fragment.addFiles(data);
        case DELETION -> fragment.setDeletionFile(deletion);
        case INDEX -> indexes.addIndices(index);
        case MEM_WAL -> {
          index.clearBaseId().setName("__lance_mem_wal");
          index.getUuidBuilder().setUuid(ByteString.copyFrom(new byte[16]));
          index.getIndexDetailsBuilder().setValue(FakeShard.indexDetails(part.number()));
          indexes.addIndices(index);
        }
        case OVERLAY -> {
          if (!hideOverlays) {
            fragment.addOverlaysBuilder().setDataFile(data);
          }
        }
      }
    }
    if (!wide) {
      return frame(manifest, indexes.build());
    }
    manifest.addFields(WIDE_FIELD).setMaxFragmentId((int) nextNumber);
    return frame(manifest, indexes.build(), transaction(version, manifest));
  }

  /** An append if it only adds data files to the version before, and else an overwrite. */
  private ByteString transaction(Version version, Wire.Manifest.Builder manifest) {
    VersionId id = version.id();
    Version before = committed.get(key(new VersionId(id.branch(), id.number() - 1)));
    List<Part> parts = version.parts();
    int kept = before == null ? 0 : before.parts().size();
    boolean appends =
        before != null
            && Collections.indexOfSubList(parts, before.parts()) == 0
            && parts.stream().skip(kept).allMatch(part -> part.kind() == Part.Kind.DATA);
    List<Wire.DataFragment> fragments = manifest.getFragmentsList();
    return appends
        ? transaction(manifest, APPEND, fragments.subList(kept, fragments.size()))
        : transaction(manifest, OVERWRITE, fragments);
  }

  private String key(VersionId id) {
    String name = oldNames ? String.valueOf(id.number()) : Long.toUnsignedString(~id.number());
    return root(id.branch()) + "_versions/" + name + ".manifest";
  }

  private static String root(String branch) {
    return branch.equals("main") ? "" : "tree/" + branch + "/";
  }
}

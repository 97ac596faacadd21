package dev.squire.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.squire.Environment;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Place;
import dev.squire.lance.internal.TransactionWire;
import dev.squire.lance.internal.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Writes the history of many small commits in a fraction of the time that Lance would take. Each
 * data file is a copy of one that the newest pylance wrote, and each manifest is one of its with
 * other fragments. As there, a transaction lies both in a file and at the start of its manifest.
 */
final class SyntheticTable {
  /** Lance's operations, with their numbers in a transaction. */
  private enum Operation {
    APPEND(100),
    OVERWRITE(102),
    REWRITE(104),
    RESERVE_FRAGMENTS(107),
    UPDATE(108);

    private final int number;

    Operation(int number) {
      this.number = number;
    }
  }

  /** A table of one fragment, as Lance wrote it. */
  private record Model(Wire.Manifest manifest, ByteString data) {
    static Model of(int rows) throws IOException {
      Place place = Lance.NEWEST.create(Place.onDisk(), rows).place();
      Wire.Manifest manifest = Disk.readManifest(place, 1);
      return new Model(
          manifest, read(place, "data/" + manifest.getFragments(0).getFiles(0).getPath()));
    }

    private static ByteString read(Place place, String key) throws IOException {
      return ByteString.copyFrom(Files.readAllBytes(place.path().resolve(key)));
    }
  }

  private final BiConsumer<String, byte[]> put;
  private final Model oneRow = Model.of(1);
  private final byte[] schema =
      Wire.Manifest.newBuilder()
          .addAllFields(oneRow.manifest().getFieldsList())
          .build()
          .toByteArray();
  private final Map<String, ByteString> files = new LinkedHashMap<>();
  private final Map<String, Supplier<byte[]>> manifests = new LinkedHashMap<>();

  /** Every fragment there has been, encoded as a field of a manifest. Its index is its id. */
  private final List<ByteString> fragments = new ArrayList<>();

  private int firstLive;
  private int reserved;
  private int rows;
  private long version;

  SyntheticTable(BiConsumer<String, byte[]> put) throws IOException {
    this.put = put;
  }

  /** Commits one row at a time. */
  SyntheticTable append(int commits) {
    for (int i = 0; i < commits; i++) {
      UnknownFieldSet.Builder operation = field(1, addFragment(oneRow));
      rows++;
      if (version == 0) {
        oneRow
            .manifest()
            .getFieldsList()
            .forEach(column -> operation.mergeLengthDelimitedField(2, column.toByteString()));
      }
      commit(version, version == 0 ? Operation.OVERWRITE : Operation.APPEND, operation);
    }
    return flush();
  }

  /** Puts all rows in one fragment. One commit reserves its id, and the next lists the old ones. */
  SyntheticTable compact() throws IOException {
    long read = version;
    reserved = 1;
    commit(read, Operation.RESERVE_FRAGMENTS, UnknownFieldSet.newBuilder().mergeVarintField(1, 1));
    reserved = 0;
    addFragment(Model.of(rows));
    UnknownFieldSet.Builder group = UnknownFieldSet.newBuilder();
    for (int id = firstLive; id < fragments.size(); id++) {
      group.mergeLengthDelimitedField(
          id < fragments.size() - 1 ? 1 : 2,
          Wire.Manifest.parseFrom(fragments.get(id)).getFragments(0).toByteString());
    }
    firstLive = fragments.size() - 1;
    commit(read, Operation.REWRITE, field(3, group.build().toByteString()));
    return flush();
  }

  /** Each commit adds so many fragments, and drops all but the newest {@code live}. */
  SyntheticTable churn(int commits, int added, int live) {
    for (int i = 1; i <= commits; i++) {
      UnknownFieldSet.Builder operation = UnknownFieldSet.newBuilder();
      for (int j = 0; j < added; j++) {
        operation.mergeLengthDelimitedField(3, addFragment(oneRow));
      }
      while (firstLive < fragments.size() - live) {
        operation.mergeVarintField(1, firstLive++);
      }
      commit(version, Operation.UPDATE, operation);
      if (i % 1000 == 0) {
        flush();
      }
    }
    return flush();
  }

  /** Returns it as a transaction lists it, with no id. */
  private ByteString addFragment(Model model) {
    UUID random = UUID.randomUUID();
    String name =
        Long.toBinaryString(1 << 24 | random.hashCode() >>> 8).substring(1)
            + HexFormat.of().toHexDigits(random.getMostSignificantBits())
            + HexFormat.of().toHexDigits(random.getLeastSignificantBits(), 10)
            + ".lance";
    files.put("data/" + name, model.data());
    Wire.DataFragment.Builder fragment = model.manifest().getFragments(0).toBuilder();
    fragment.getFilesBuilder(0).setPath(name);
    ByteString proposed = fragment.build().toByteString();
    fragment.setId(fragments.size());
    fragments.add(Wire.Manifest.newBuilder().addFragments(fragment).build().toByteString());
    return proposed;
  }

  private static UnknownFieldSet.Builder field(int number, ByteString content) {
    return UnknownFieldSet.newBuilder().mergeLengthDelimitedField(number, content);
  }

  private void commit(long readVersion, Operation operation, UnknownFieldSet.Builder content) {
    String uuid = UUID.randomUUID().toString();
    ByteString transaction =
        TransactionWire.Transaction.newBuilder()
            .setReadVersion(readVersion)
            .setUuid(uuid)
            .setUnknownFields(field(operation.number, content.build().toByteString()).build())
            .build()
            .toByteString();
    String name = readVersion + "-" + uuid + ".txn";
    files.put("_transactions/" + name, transaction);
    Wire.Manifest.Builder rest =
        oneRow.manifest().toBuilder()
            .clearFields()
            .clearFragments()
            .setVersion(++version)
            .setMaxFragmentId(fragments.size() - 1 + reserved)
            .setTransactionFile(name);
    int from = firstLive;
    int to = fragments.size();
    manifests.put(
        "_versions/" + Long.toUnsignedString(~version) + ".manifest",
        () -> encode(transaction, fragments.subList(from, to), rest));
  }

  private byte[] encode(ByteString transaction, List<ByteString> live, Wire.Manifest.Builder rest) {
    Instant now = Instant.now();
    rest.getTimestampBuilder().setSeconds(now.getEpochSecond()).setNanos(now.getNano());
    byte[] tail = rest.build().toByteArray();
    int length = schema.length + live.stream().mapToInt(ByteString::size).sum() + tail.length;
    int offset = 4 + transaction.size();
    ByteBuffer file = ByteBuffer.allocate(offset + 4 + length + 16).order(ByteOrder.LITTLE_ENDIAN);
    transaction.copyTo(file.putInt(transaction.size()));
    file.putInt(length).put(schema);
    live.forEach(fragment -> fragment.copyTo(file));
    return file.put(tail)
        .putLong(offset)
        .putShort((short) 0)
        .putShort((short) 2)
        .put("LANC".getBytes(UTF_8))
        .array();
  }

  /**
   * Files first, and then the manifests in order, so that their times are as after real commits.
   */
  private SyntheticTable flush() {
    Environment.system()
        .fetchEach(
            files.entrySet(),
            file -> {
              put.accept(file.getKey(), file.getValue().toByteArray());
              return file;
            },
            (file, written) -> {});
    manifests.forEach((key, content) -> put.accept(key, content.get()));
    files.clear();
    manifests.clear();
    return this;
  }
}

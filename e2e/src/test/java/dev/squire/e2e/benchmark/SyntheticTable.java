package dev.squire.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.squire.Environment;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Place;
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
 * file is a copy of one that Lance 13 wrote, and each manifest is one of Lance's with other
 * fragments.
 */
final class SyntheticTable {
  /** A table of one fragment, as Lance wrote it. */
  private record Model(Wire.Manifest manifest, ByteString data, ByteString transaction) {
    static Model of(int rows) throws IOException {
      Place place = Place.onDisk();
      Lance.V13.create(place, rows).append(0, rows);
      Wire.Manifest manifest = Disk.readManifest(place, 2);
      return new Model(
          manifest,
          read(place, "data/" + manifest.getFragments(1).getFiles(0).getPath()),
          read(place, "_transactions/" + manifest.getTransactionFile()));
    }

    private static ByteString read(Place place, String key) throws IOException {
      return ByteString.copyFrom(Files.readAllBytes(place.path().resolve(key)));
    }
  }

  private final BiConsumer<String, byte[]> put;
  private final Model oneRow = Model.of(1);
  private final Map<String, ByteString> files = new LinkedHashMap<>();
  private final Map<String, Supplier<byte[]>> manifests = new LinkedHashMap<>();

  /** Every fragment there has been, encoded as a field of a manifest. Its index is its id. */
  private final List<ByteString> fragments = new ArrayList<>();

  private int firstLive;
  private int rows;
  private long version;

  SyntheticTable(BiConsumer<String, byte[]> put) throws IOException {
    this.put = put;
  }

  /** Commits one row at a time. */
  SyntheticTable append(int commits) {
    for (int i = 0; i < commits; i++) {
      addFragment(oneRow);
      rows++;
      commit();
    }
    return flush();
  }

  /** Puts all rows in one fragment, in one commit. */
  SyntheticTable compact() throws IOException {
    firstLive = fragments.size();
    addFragment(Model.of(rows));
    commit();
    return flush();
  }

  /** Each commit adds so many fragments, and drops all but the newest {@code live}. */
  SyntheticTable churn(int commits, int added, int live) {
    for (int i = 1; i <= commits; i++) {
      for (int j = 0; j < added; j++) {
        addFragment(oneRow);
      }
      firstLive = Math.max(firstLive, fragments.size() - live);
      commit();
      if (i % 1000 == 0) {
        flush();
      }
    }
    return flush();
  }

  private void addFragment(Model model) {
    UUID random = UUID.randomUUID();
    String name =
        Long.toBinaryString(1 << 24 | random.hashCode() >>> 8).substring(1)
            + HexFormat.of().toHexDigits(random.getMostSignificantBits())
            + HexFormat.of().toHexDigits(random.getLeastSignificantBits(), 10)
            + ".lance";
    files.put("data/" + name, model.data());
    Wire.DataFragment.Builder fragment =
        model.manifest().getFragments(1).toBuilder().setId(fragments.size());
    fragment.getFilesBuilder(0).setPath(name);
    fragments.add(Wire.Manifest.newBuilder().addFragments(fragment).build().toByteString());
  }

  private void commit() {
    String transaction = version++ + "-" + UUID.randomUUID() + ".txn";
    files.put("_transactions/" + transaction, oneRow.transaction());
    Wire.Manifest.Builder rest =
        oneRow.manifest().toBuilder()
            .clearFragments()
            .clearOldTransactionSection()
            .setVersion(version)
            .setMaxFragmentId(fragments.size() - 1)
            .setTransactionFile(transaction);
    int from = firstLive;
    int to = fragments.size();
    manifests.put(
        "_versions/" + Long.toUnsignedString(~version) + ".manifest",
        () -> encode(fragments.subList(from, to), rest));
  }

  private static byte[] encode(List<ByteString> fragments, Wire.Manifest.Builder rest) {
    Instant now = Instant.now();
    rest.getTimestampBuilder().setSeconds(now.getEpochSecond()).setNanos(now.getNano());
    byte[] tail = rest.build().toByteArray();
    int length = fragments.stream().mapToInt(ByteString::size).sum() + tail.length;
    ByteBuffer file =
        ByteBuffer.allocate(4 + length + 16).order(ByteOrder.LITTLE_ENDIAN).putInt(length);
    fragments.forEach(fragment -> fragment.copyTo(file));
    return file.put(tail)
        .putLong(0)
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

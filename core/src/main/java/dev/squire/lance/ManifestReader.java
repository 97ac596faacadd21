package dev.squire.lance;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Parser;
import com.google.protobuf.WireFormat;
import dev.squire.RefusedException;
import dev.squire.lance.internal.Wire;
import dev.squire.store.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Function;

/** Takes a manifest file apart, fetching only the sections that it needs. */
final class ManifestReader {
  /** The largest section that is read: about two million fragments. */
  static final int MAX_SECTION_BYTES = 256 << 20;

  private static final int TAIL_BYTES = 1 << 20;
  private static final int LEAST_BYTES_PER_MESSAGE = 10;
  private static final int FOOTER_BYTES = 16;
  private static final int MAGIC = 0x434E414C; // "LANC", little-endian

  private final ObjectStore store;
  private final ManifestFile file;
  private final long size;
  private final long tailStart;
  private final byte[] tail;

  private ManifestReader(ObjectStore store, ManifestFile file, long tailStart, byte[] tail) {
    this.store = store;
    this.file = file;
    this.size = file.object().size();
    this.tailStart = tailStart;
    this.tail = tail;
  }

  /**
   * Empty if the manifest is gone.
   *
   * @throws RefusedException if it is damaged
   */
  static Optional<Manifest> read(ObjectStore store, ManifestFile file) {
    return read(
        store,
        file,
        reader ->
            reader.complete(
                parse(reader.message(), Wire.Manifest.parser(), Wire.Manifest.getDescriptor())));
  }

  /** As {@link #read(ObjectStore, ManifestFile)}, but leaves the fragments unparsed. */
  static Optional<UnparsedManifest> readUnparsed(ObjectStore store, ManifestFile file) {
    return read(store, file, reader -> new UnparsedManifest(reader.message(), reader::complete));
  }

  /**
   * The {@code Manifest} message from its byte {@code from} on, in one request. Empty if that is
   * more than {@code most} bytes, or if the manifest is gone.
   *
   * @throws MalformedException if it is damaged
   */
  static Optional<ByteBuffer> readEndOfMessage(
      ObjectStore store, ManifestFile file, int from, int most) {
    long end = file.object().size() - FOOTER_BYTES;
    return open(store, file, most + FOOTER_BYTES)
        .flatMap(
            reader -> {
              long start = reader.messageOffset() + Integer.BYTES + from;
              return start < reader.tailStart || start > end
                  ? Optional.empty()
                  : Optional.of(reader.range(start, (int) (end - start)).slice());
            });
  }

  /** Where in the file a message of this length has its length written. */
  static long messageOffset(ManifestFile file, int messageBytes) {
    return file.object().size() - FOOTER_BYTES - messageBytes - Integer.BYTES;
  }

  private static Optional<ManifestReader> open(
      ObjectStore store, ManifestFile file, int tailBytes) {
    long tailStart = Math.max(0, file.object().size() - tailBytes);
    // One byte more than there should be, to notice a longer file under the same name.
    return store
        .read(file.key(), tailStart, (int) (file.object().size() - tailStart) + 1)
        .map(tail -> new ManifestReader(store, file, tailStart, tail));
  }

  private static <T> Optional<T> read(
      ObjectStore store, ManifestFile file, Function<ManifestReader, T> parse) {
    try {
      return open(store, file, TAIL_BYTES).map(parse);
    } catch (MalformedException e) {
      if (store.stat(file.key()).isEmpty()) {
        return Optional.empty(); // It went between two of our requests.
      }
      throw unreadable(file, e);
    }
  }

  static RefusedException unreadable(ManifestFile file, MalformedException cause) {
    return new RefusedException(
        Table.MANIFEST_UNREADABLE,
        "%s cannot be read: %s. Restore it from a backup, or delete it if that version may go."
            .formatted(file.key(), cause.getMessage()),
        cause);
  }

  /** The bytes of the {@code Manifest} message. */
  private ByteBuffer message() {
    long offset = messageOffset();
    if (offset + Integer.BYTES + lengthAt(offset) + FOOTER_BYTES != size) {
      throw new MalformedException("its lengths do not add up");
    }
    return section(offset);
  }

  private long messageOffset() {
    if (tailStart + tail.length != size) {
      throw new MalformedException("it has changed since it was listed");
    }
    ByteBuffer footer = range(size - FOOTER_BYTES, FOOTER_BYTES);
    long offset = footer.getLong();
    int major = footer.getShort();
    int minor = footer.getShort();
    if (footer.getInt() != MAGIC) {
      throw new MalformedException("it does not end like a manifest");
    }
    if (major != 0) {
      throw new MalformedException("its format is the unknown " + major + "." + minor);
    }
    return offset;
  }

  private Manifest complete(Wire.Manifest manifest) {
    if (manifest.getVersion() != file.number()) {
      throw new MalformedException(
          "it claims to be version " + Long.toUnsignedString(manifest.getVersion()));
    }
    if (manifest.hasBranch() && file.root().isEmpty()) {
      // From here the table's tags, pins and other branches are out of sight.
      throw new RefusedException(
          "BranchDirectory",
          "%s is the directory of branch '%s', not a table. Give the table's own directory, above tree/; cleanup covers all its branches, and a lease can name one."
              .formatted(store.uri(), manifest.getBranch()));
    }
    Wire.IndexSection indexes =
        manifest.hasIndexSection()
            ? parse(
                section(manifest.getIndexSection()),
                Wire.IndexSection.parser(),
                Wire.IndexSection.getDescriptor())
            : Wire.IndexSection.getDefaultInstance();
    return new Manifest(file, manifest, indexes);
  }

  private ByteBuffer section(long offset) {
    long length = lengthAt(offset);
    if (length > MAX_SECTION_BYTES) {
      throw new MalformedException("a section is over the limit of 256 MiB");
    }
    return range(offset + Integer.BYTES, (int) length);
  }

  static <T> T parse(ByteBuffer bytes, Parser<T> parser, Descriptor type) {
    try {
      if (bytes.remaining() > TAIL_BYTES) {
        requireDense(countMessages(CodedInputStream.newInstance(bytes), type), bytes.remaining());
      }
      return parser.parseFrom(bytes);
    } catch (IOException e) {
      throw notProtobuf();
    }
  }

  /** A message of two bytes takes a hundred in memory, so a small file could fill the heap. */
  static void requireDense(long messages, int bytes) {
    if (bytes > TAIL_BYTES && messages > bytes / LEAST_BYTES_PER_MESSAGE) {
      throw new MalformedException("it is mostly empty messages");
    }
  }

  static MalformedException notProtobuf() {
    return new MalformedException("it is not valid protobuf");
  }

  private static long countMessages(CodedInputStream in, Descriptor type) throws IOException {
    long count = 1;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      if (field != null
          && field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
          && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
        int outer = in.pushLimit(in.readRawVarint32());
        count += countMessages(in, field.getMessageType());
        in.popLimit(outer);
      } else {
        in.skipField(tag);
      }
    }
    return count;
  }

  private long lengthAt(long offset) {
    return Integer.toUnsignedLong(range(offset, Integer.BYTES).getInt());
  }

  private ByteBuffer range(long offset, int length) {
    if (offset < 0 || offset > size - length) {
      throw new MalformedException("it is cut short, or points outside itself");
    }
    if (offset >= tailStart || length == 0) {
      int start = (int) Math.max(0, offset - tailStart);
      return ByteBuffer.wrap(tail, start, length).order(ByteOrder.LITTLE_ENDIAN);
    }
    return store
        .read(file.key(), offset, length)
        .filter(bytes -> bytes.length == length)
        .map(bytes -> ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN))
        .orElseThrow(() -> new MalformedException("it changed or went while it was being read"));
  }
}

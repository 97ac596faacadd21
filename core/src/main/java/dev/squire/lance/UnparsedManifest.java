package dev.squire.lance;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.squire.lance.internal.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A manifest whose fragments are still bytes. */
final class UnparsedManifest {
  private static final int FRAGMENT_TAG =
      Wire.Manifest.FRAGMENTS_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int ID_TAG = Wire.DataFragment.ID_FIELD_NUMBER << 3;

  private final byte[] bytes;

  /** Where in {@link #bytes} the message starts. */
  private final int base;

  private final int messageBytes;

  /** Where each fragment starts, and then where it ends. */
  private final int[] bounds;

  /** Fewer than {@link #bounds} has, if the bytes are those of a later manifest. */
  private final int fragmentCount;

  /** Whether its fields come by rising number, as Lance writes them. */
  private final boolean inOrder;

  private final Wire.Manifest wire;
  private final Manifest withoutFragments;

  /**
   * @param message a {@code Manifest} message, over an array
   * @param complete checks the manifest without its fragments, and adds its indexes
   * @throws MalformedException if it makes no sense
   */
  UnparsedManifest(ByteBuffer message, Function<Wire.Manifest, Manifest> complete) {
    this.bytes = message.array();
    this.base = message.arrayOffset() + message.position();
    this.messageBytes = message.remaining();
    CodedInputStream in = CodedInputStream.newInstance(bytes, base, message.remaining());
    ByteArrayOutputStream others = new ByteArrayOutputStream();
    IntStream.Builder found = IntStream.builder();
    boolean rising = true;
    try {
      for (int start = 0, fragments = 0; !in.isAtEnd(); start = in.getTotalBytesRead()) {
        int tagBefore = in.getLastTag();
        int tag = in.readTag();
        rising &= tag >= tagBefore;
        if (tag == FRAGMENT_TAG) {
          int length = in.readRawVarint32();
          in.skipRawBytes(length);
          found.add(base + in.getTotalBytesRead() - length).add(base + in.getTotalBytesRead());
          ManifestReader.requireDense(++fragments, message.remaining());
        } else {
          in.skipField(tag);
          others.write(bytes, base + start, in.getTotalBytesRead() - start);
        }
      }
    } catch (IOException e) {
      throw ManifestReader.notProtobuf();
    }
    this.bounds = found.build().toArray();
    this.fragmentCount = bounds.length / 2;
    this.inOrder = rising;
    this.wire = parse(ByteBuffer.wrap(others.toByteArray()));
    this.withoutFragments = complete.apply(wire);
  }

  private UnparsedManifest(
      UnparsedManifest later,
      ManifestFile file,
      int fragmentCount,
      Wire.Manifest wire,
      int messageBytes) {
    this.bytes = later.bytes;
    this.base = later.base;
    this.messageBytes = messageBytes;
    this.bounds = later.bounds;
    this.fragmentCount = fragmentCount;
    this.inOrder = later.inOrder;
    this.wire = wire;
    this.withoutFragments = new Manifest(file, wire, later.withoutFragments.indexSection());
  }

  /**
   * The manifest that has this one's indexes, and whose message is so many of this one's bytes and
   * then the rest. Empty unless those bytes end with a fragment, and the rest has only the other
   * fields of that very version.
   *
   * @throws MalformedException if the rest makes no sense
   */
  Optional<UnparsedManifest> earlier(ManifestFile file, int sharedBytes, ByteBuffer rest) {
    int bound = Arrays.binarySearch(bounds, base + sharedBytes);
    int length = sharedBytes + rest.remaining();
    Wire.Manifest others = parse(rest);
    if (bound < 0
        || bound % 2 == 0
        || others.getFieldsCount() + others.getFragmentsCount() > 0
        || others.getVersion() != file.number()) {
      return Optional.empty();
    }
    Wire.Manifest withSchema = others.toBuilder().addAllFields(wire.getFieldsList()).build();
    return Optional.of(new UnparsedManifest(this, file, bound / 2 + 1, withSchema, length));
  }

  private static Wire.Manifest parse(ByteBuffer message) {
    return ManifestReader.parse(message, Wire.Manifest.parser(), Wire.Manifest.getDescriptor());
  }

  /** All of the message but its fragments. */
  Wire.Manifest wire() {
    return wire;
  }

  int messageBytes() {
    return messageBytes;
  }

  long messageOffset() {
    return ManifestReader.messageOffset(withoutFragments.file(), messageBytes);
  }

  /** Where in the message its fragments end. It must have some. */
  int endOfFragments() {
    return bounds[2 * fragmentCount - 1] - base;
  }

  /** The part of the message with all fragments but the first few, which must not be none. */
  ByteBuffer fragmentsAfter(int count) {
    int start = bounds[2 * count - 1];
    return ByteBuffer.wrap(bytes).slice(start, base + endOfFragments() - start);
  }

  /** Whether it has more fragments than the other, and that one's in the same place. */
  boolean startsWithFragmentsOf(UnparsedManifest other) {
    int count = other.fragmentCount;
    return inOrder
        && other.inOrder
        && count > 0
        && count < fragmentCount
        && bounds[2 * count - 1] - base == other.endOfFragments()
        && IntStream.range(0, count).allMatch(fragment -> repeats(fragment, other, fragment));
  }

  /** How many fragments at the start of both are known to be the same, without a look at them. */
  int fragmentsSharedWith(UnparsedManifest other) {
    return bytes == other.bytes ? Math.min(fragmentCount, other.fragmentCount) : 0;
  }

  /** The manifest as if it had no fragments. */
  Manifest withoutFragments() {
    return withoutFragments;
  }

  int fragmentCount() {
    return fragmentCount;
  }

  /** A guess from its first bytes, good only for lining fragments up. */
  long fragmentId(int fragment) {
    int at = bounds[2 * fragment];
    int end = bounds[2 * fragment + 1];
    long id = 0;
    if (at < end && bytes[at] == ID_TAG) {
      for (int shift = 0; ++at < end; shift += 7) {
        id |= (bytes[at] & 0x7FL) << shift;
        if (bytes[at] >= 0) {
          break;
        }
      }
    }
    return id;
  }

  /** Whether the same bytes in a fragment of each name the same files. */
  boolean resolvesLike(UnparsedManifest other) {
    return withoutFragments.file().root().equals(other.withoutFragments.file().root())
        && wire.getBasePathsList().equals(other.wire.getBasePathsList());
  }

  boolean repeats(int fragment, UnparsedManifest other, int itsFragment) {
    return Arrays.equals(
        bytes,
        bounds[2 * fragment],
        bounds[2 * fragment + 1],
        other.bytes,
        other.bounds[2 * itsFragment],
        other.bounds[2 * itsFragment + 1]);
  }

  /**
   * @throws MalformedException if it makes no sense
   */
  Wire.DataFragment fragment(int fragment) {
    int start = bounds[2 * fragment];
    return ManifestReader.parse(
        ByteBuffer.wrap(bytes, start, bounds[2 * fragment + 1] - start),
        Wire.DataFragment.parser(),
        Wire.DataFragment.getDescriptor());
  }

  /**
   * A manifest with only this fragment, and the bases that it may refer to.
   *
   * @throws MalformedException if the fragment makes no sense
   */
  Manifest withOnlyFragment(int fragment) {
    return new Manifest(
        withoutFragments.file(),
        Wire.Manifest.newBuilder()
            .addAllBasePaths(wire.getBasePathsList())
            .addFragments(fragment(fragment))
            .build(),
        Wire.IndexSection.getDefaultInstance());
  }
}

package dev.squire.lance;

import static com.google.protobuf.CodedOutputStream.computeStringSize;
import static com.google.protobuf.CodedOutputStream.computeTagSize;
import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;
import static com.google.protobuf.CodedOutputStream.computeUInt64Size;
import static dev.squire.lance.internal.TransactionWire.Transaction.READ_VERSION_FIELD_NUMBER;
import static dev.squire.lance.internal.TransactionWire.Transaction.UUID_FIELD_NUMBER;

import com.google.protobuf.CodedOutputStream;
import dev.squire.RefusedException;
import dev.squire.lance.internal.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Puts together the manifests between two that were read whole, from the last bytes of each, if
 * only appends lead from the one to the other.
 *
 * <p>A manifest's file holds its indexes, its transaction, its schema, its fragments and its other
 * fields, in this order. So its tail shows the new fragments, the other fields, and how long each
 * of the earlier parts is. Left unseen are the indexes, the schema and the old fragments. They are
 * taken from the ends only if both ends agree on them, they have that length in every manifest, and
 * every commit was an append, which cannot put another file in their place.
 */
final class AppendRun {
  /** For other fields that are longer than the last manifest's, as a writer's name may be. */
  private static final int SPARE_BYTES = 256;

  private static final int APPEND_FIELD_NUMBER = 100;
  private static final int APPENDED_FRAGMENTS_FIELD_NUMBER = 1;
  private static final Pattern TRANSACTION_FILE = Pattern.compile("(\\d{1,18})-(.+)\\.txn");

  private final Table table;
  private final UnparsedManifest first;
  private final UnparsedManifest last;

  private AppendRun(Table table, UnparsedManifest first, UnparsedManifest last) {
    this.table = table;
    this.first = first;
    this.last = last;
  }

  /**
   * Empty at any doubt. Reading them whole then shows what they hold, or what is wrong with them.
   *
   * @param files the {@link AppendCandidates} before {@code last}
   */
  static Optional<List<UnparsedManifest>> read(
      Table table, UnparsedManifest first, List<ManifestFile> files, UnparsedManifest last) {
    try {
      return AppendCandidates.mayBeAppend(first.withoutFragments().file(), files.get(0))
              && last.startsWithFragmentsOf(first)
              && differsOnlyAsAppendsDo(first, last)
          ? new AppendRun(table, first, last).read(files)
          : Optional.empty();
    } catch (MalformedException e) {
      return Optional.empty();
    }
  }

  private Optional<List<UnparsedManifest>> read(List<ManifestFile> files) {
    List<UnparsedManifest> between = new ArrayList<>();
    table.readEach(files, this::fromTail, (file, found) -> found.ifPresent(between::add));
    if (between.size() < files.size()) {
      return Optional.empty();
    }
    List<Manifest> unproven = new ArrayList<>();
    for (int i = 0; i <= between.size(); i++) {
      UnparsedManifest before = i == 0 ? first : between.get(i - 1);
      UnparsedManifest after = i == between.size() ? last : between.get(i);
      if (after.fragmentCount() <= before.fragmentCount()) {
        return Optional.empty();
      }
      if (!hadRoomOnlyToAppend(before, after)) {
        unproven.add(after.withoutFragments());
      }
    }
    List<Boolean> appends = new ArrayList<>();
    table.environment().fetchEach(unproven, this::saysAppend, (manifest, is) -> appends.add(is));
    return appends.contains(false) ? Optional.empty() : Optional.of(between);
  }

  private Optional<UnparsedManifest> fromTail(ManifestFile file) {
    int seenFrom = first.endOfFragments();
    return ManifestReader.readEndOfMessage(
            table.store(), file, seenFrom, last.messageBytes() - seenFrom + SPARE_BYTES)
        .flatMap(tail -> withTail(file, tail))
        .filter(manifest -> differsOnlyAsAppendsDo(manifest, last));
  }

  /** The tail must go on as the last manifest does, up to the very end of some fragment. */
  private Optional<UnparsedManifest> withTail(ManifestFile file, ByteBuffer tail) {
    int same = tail.mismatch(last.fragmentsAfter(first.fragmentCount()));
    return same < 0
        ? Optional.empty()
        : last.earlier(
            file, first.endOfFragments() + same, tail.slice(same, tail.remaining() - same));
  }

  private static boolean differsOnlyAsAppendsDo(UnparsedManifest one, UnparsedManifest other) {
    return unchangedByAppends(one.wire()).equals(unchangedByAppends(other.wire()))
        && one.withoutFragments().indexSection().equals(other.withoutFragments().indexSection())
        && endOfIndexes(one) == endOfIndexes(other);
  }

  /** Flags, bases and unknown fields are among what is left. */
  private static Wire.Manifest unchangedByAppends(Wire.Manifest manifest) {
    return manifest.toBuilder()
        .clearVersion()
        .clearTimestamp()
        .clearMaxFragmentId()
        .clearNextRowId()
        .clearWriterVersion()
        .clearTransactionFile()
        .clearTransactionSection()
        .clearOldTransactionSection()
        .build();
  }

  private static long endOfIndexes(UnparsedManifest manifest) {
    return manifest.withoutFragments().transactionOffset().orElse(manifest.messageOffset());
  }

  /**
   * Saves reading the transaction. That must spell out every file that its commit brings in, unless
   * it is a restore, which hands out no fragment id. So one that is exactly as long as an append of
   * the new fragments has done nothing else.
   */
  private static boolean hadRoomOnlyToAppend(UnparsedManifest before, UnparsedManifest after) {
    Matcher name = TRANSACTION_FILE.matcher(after.wire().getTransactionFile());
    if (!name.matches() || after.wire().getMaxFragmentId() <= before.wire().getMaxFragmentId()) {
      return false;
    }
    int append =
        IntStream.range(before.fragmentCount(), after.fragmentCount())
            .mapToObj(fragment -> asProposed(after.fragment(fragment)))
            .mapToInt(
                fragment ->
                    CodedOutputStream.computeMessageSize(APPENDED_FRAGMENTS_FIELD_NUMBER, fragment))
            .sum();
    long transaction =
        (long) computeUInt64Size(READ_VERSION_FIELD_NUMBER, Long.parseLong(name.group(1)))
            + computeStringSize(UUID_FIELD_NUMBER, name.group(2))
            + computeTagSize(APPEND_FIELD_NUMBER)
            + computeUInt32SizeNoTag(append)
            + append;
    return after.messageOffset() - endOfIndexes(after) == Integer.BYTES + transaction;
  }

  /** Without what the commit gives it. */
  private static Wire.DataFragment asProposed(Wire.DataFragment fragment) {
    return fragment.toBuilder()
        .clearId()
        .clearInlineRowIds()
        .clearInlineCreatedAtVersions()
        .clearInlineLastUpdatedAtVersions()
        .build();
  }

  private boolean saysAppend(Manifest manifest) {
    try {
      return table.transaction(manifest).filter(t -> t.operation().equals("Append")).isPresent();
    } catch (RefusedException damaged) {
      return false; // The manifest can be read without it.
    }
  }
}

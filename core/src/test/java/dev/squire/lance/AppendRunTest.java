package dev.squire.lance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.Time;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.FakeLance;
import dev.squire.fake.MemoryStore;
import dev.squire.lance.internal.TransactionWire;
import dev.squire.lance.internal.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan across appends finds what one of whole manifests finds, whatever hides among them. */
class AppendRunTest {
  private static final int RESTORE = 106;
  private static final int UPDATE = 108;

  /** The next commit, which a test may change before it is written. */
  private static final class Commit {
    final Wire.Manifest.Builder manifest;
    final Wire.IndexSection.Builder indexes;
    final List<Wire.DataFragment> listed = new ArrayList<>();
    int operation = FakeLance.APPEND;
    String message = "";
    boolean inline = true;

    Commit(Wire.Manifest.Builder manifest, Wire.IndexSection.Builder indexes) {
      this.manifest = manifest;
      this.indexes = indexes;
    }

    /** Swaps a name for one of the same length, far from the end of the file. */
    void renameOldest(String path) {
      manifest.getFragmentsBuilder(0).getFilesBuilder(0).setPath(path);
    }

    void updateOldest(String path) {
      renameOldest(path);
      operation = UPDATE;
      listed.add(manifest.getFragments(0));
    }
  }

  private interface Scan {
    void run(
        Table table,
        List<ManifestFile> files,
        Set<String> accepted,
        ManifestScan.Listener listener,
        Progress progress);
  }

  private final FakeBucket bucket = new FakeBucket();
  private final List<Integer> reads = new ArrayList<>();
  private final Table table =
      new Table(
          new MemoryStore(bucket) {
            @Override
            public Optional<byte[]> read(String key, long offset, int length) {
              Optional<byte[]> content = super.read(key, offset, length);
              reads.add(content.map(bytes -> bytes.length).orElse(0));
              return content;
            }
          },
          new Environment(Time.SYSTEM, new SplittableRandom(1), 1));
  private final Wire.Manifest.Builder head =
      Wire.Manifest.newBuilder().addFields(FakeLance.WIDE_FIELD);
  private final Wire.IndexSection.Builder indexes = Wire.IndexSection.newBuilder();

  AppendRunTest() {
    head.addBasePathsBuilder().setPath("/base-a");
    indexes.addIndicesBuilder().setUuid(uuid("a"));
  }

  @Test
  void readsOneInThirtyTwoWholeAndAFewKilobytesOfTheRest() {
    append(100);

    assertSameFindings();

    assertThat(reads).hasSize(100).filteredOn(bytes -> bytes > 4096).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsATransactionWhoseLengthProvesNothing(boolean inline) {
    for (int i = 0; i < 10; i++) {
      commit(
          commit -> {
            commit.message = "from a stream";
            commit.inline = inline;
          });
    }

    assertSameFindings();

    assertThat(reads).hasSize(10 + 9).filteredOn(bytes -> bytes > 64 << 10).hasSize(2);
  }

  /** Each is taken back by the next commit, so both ends look as if only appends lay between. */
  static Stream<Named<List<Consumer<Commit>>>> detours() {
    return Stream.of(
        detour("an update", c -> c.updateOldest(name(999)), c -> c.updateOldest(name(1))),
        detour(
            "an update with no inline transaction",
            c -> withoutInline(c).updateOldest(name(999)),
            c -> withoutInline(c).updateOldest(name(1))),
        detour(
            "a restore that is as long as an append",
            c -> asRestore(c).renameOldest(name(999)),
            c -> asRestore(c).renameOldest(name(1))),
        detour(
            "a longer name in what claims to be an append",
            c -> c.renameOldest("x" + name(1)),
            c -> c.renameOldest(name(1))),
        detour(
            "another file in a new fragment",
            c -> c.manifest.getFragmentsBuilder(3).getFilesBuilder(0).setPath(name(999)),
            c -> c.manifest.getFragmentsBuilder(3).getFilesBuilder(0).setPath(name(4))),
        detour(
            "a moved base",
            c -> c.manifest.getBasePathsBuilder(0).setPath("/base-b"),
            c -> c.manifest.getBasePathsBuilder(0).setPath("/base-a")),
        detour(
            "one more index",
            c -> c.indexes.addIndicesBuilder().setUuid(uuid("b")),
            c -> c.indexes.removeIndices(1)),
        detour(
            "managed blobs",
            c -> c.manifest.setReaderFeatureFlags(FeatureFlags.MANAGED_BLOBS),
            c -> c.manifest.clearReaderFeatureFlags()),
        detour(
            "an unknown flag",
            c -> c.manifest.setWriterFeatureFlags(1L << 40),
            c -> c.manifest.clearWriterFeatureFlags()),
        detour(
            "an unknown field",
            c ->
                c.manifest.setUnknownFields(
                    UnknownFieldSet.newBuilder().mergeVarintField(99, 1).build()),
            c -> c.manifest.setUnknownFields(UnknownFieldSet.getDefaultInstance())));
  }

  @ParameterizedTest
  @MethodSource("detours")
  void seesWhatNeitherEndShows(List<Consumer<Commit>> commits) {
    append(3);
    commits.forEach(this::commit);
    append(3);

    assertSameFindings();
  }

  @Test
  void seesAnOldFragmentChangeInWhatClaimsToBeAnAppend() {
    append(3);
    commit(commit -> commit.renameOldest(name(999)));
    append(3);

    assertSameFindings();
  }

  @Test
  void seesAnIndexChangeInWhatClaimsToBeAnAppend() {
    append(3);
    commit(commit -> commit.indexes.getIndicesBuilder(0).setUuid(uuid("b")));
    append(3);

    assertSameFindings();
  }

  @Test
  void readsAManifestThatWasReplacedAfterTheNextWasWritten() {
    append(7);
    byte[] content = bucket.content(key(4));
    int at = new String(content, ISO_8859_1).indexOf(name(1));
    content[at] = 'x';
    bucket.put(key(4), content);

    assertSameFindings();
  }

  @Test
  void trustsNoAppendOntoAVersionThatIsGone() {
    append(2);
    commit(commit -> commit.updateOldest(name(999)));
    append(2);
    commit(commit -> commit.updateOldest(name(1)));
    append(2);
    bucket.delete(key(3));
    bucket.delete(key(6));

    assertSameFindings();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5})
  void missesOnlyTheManifestThatHasGoneSinceTheListing(int version) {
    append(5);
    List<ManifestFile> files = table.versions(VersionId.MAIN);
    bucket.delete(key(version));

    assertSameFindings(files);
  }

  @Test
  void needsNoTransactionThatIsGoneOrDamaged() {
    for (int i = 0; i < 5; i++) {
      commit(AppendRunTest::withoutInline);
    }
    String transaction = bucket.keys("_transactions/").get(2);

    bucket.put(transaction, "damaged");
    assertSameFindings();

    bucket.delete(transaction);
    assertSameFindings();
  }

  @Test
  void noFlippedBitInATailGoesUnnoticed() {
    append(3);
    byte[] whole = bucket.content(key(2));
    int newFragment = new String(whole, ISO_8859_1).lastIndexOf(name(2)) - 8;
    for (int at = newFragment; at < whole.length; at++) {
      byte[] damaged = whole.clone();
      damaged[at] = (byte) (damaged[at] ^ 1 << at % 8);
      bucket.putUnnoticed(key(2), damaged);

      assertSameFindings();
    }
  }

  private void assertSameFindings() {
    assertSameFindings(table.versions(VersionId.MAIN));
  }

  private void assertSameFindings(List<ManifestFile> files) {
    List<Object> expected = findings(ManifestScan::run, files);
    reads.clear();
    assertThat(findings(ManifestScan::runAcrossAppends, files)).isEqualTo(expected).isNotEmpty();
  }

  private List<Object> findings(Scan scan, List<ManifestFile> files) {
    List<Object> found = new ArrayList<>();
    ManifestScan.Listener listener =
        new ManifestScan.Listener() {
          @Override
          public void read(ManifestFile file, Optional<Instant> commitTime) {
            found.add(List.of(file, commitTime));
          }

          @Override
          public void needed(List<FileReference> references, int first, int last) {
            found.add(List.of(references, first, last));
          }

          @Override
          public void missed(ManifestFile file, RefusedException why) {
            found.add(why.getMessage());
          }
        };
    try {
      scan.run(table, files, Set.of(), listener, Progress.NONE);
    } catch (RefusedException e) {
      found.add(e.getMessage());
    }
    return found;
  }

  private void append(int commits) {
    for (int i = 0; i < commits; i++) {
      commit(commit -> {});
    }
  }

  /** Adds a fragment that is longer than any detour, so that the listing shows only growth. */
  private void commit(Consumer<Commit> change) {
    int version = (int) head.getVersion() + 1;
    Wire.DataFragment.Builder fragment = head.addFragmentsBuilder().setId(version);
    fragment.addFilesBuilder().setPath(name(version)).setBaseId(0);
    fragment.setInlineRowIds(ByteString.copyFrom(new byte[50]));
    head.setVersion(version)
        .setMaxFragmentId(version)
        .setTransactionFile("%d-%03d.txn".formatted(version - 1, version))
        .clearTransactionSection()
        .getTimestampBuilder()
        .setSeconds(bucket.now().getEpochSecond());
    Commit commit = new Commit(head, indexes);
    commit.listed.add(fragment.build().toBuilder().clearInlineRowIds().build());
    change.accept(commit);

    ByteString transaction = FakeLance.transaction(head, commit.operation, commit.listed);
    if (!commit.message.isEmpty()) {
      transaction =
          TransactionWire.Transaction.newBuilder()
              .putProperties("message", commit.message)
              .build()
              .toByteString()
              .concat(transaction);
    }
    bucket.put("_transactions/" + head.getTransactionFile(), transaction.toByteArray());
    bucket.put(
        key(version),
        commit.inline
            ? FakeLance.frame(head, indexes.build(), transaction)
            : FakeLance.frame(head, indexes.build()));
    bucket.advance(Duration.ofSeconds(1));
  }

  private static Named<List<Consumer<Commit>>> detour(
      String name, Consumer<Commit> away, Consumer<Commit> back) {
    return named(name, List.of(away, back));
  }

  private static Commit withoutInline(Commit commit) {
    commit.inline = false;
    return commit;
  }

  private static Commit asRestore(Commit commit) {
    commit.operation = RESTORE;
    commit.manifest.setMaxFragmentId(3);
    return commit;
  }

  private static Wire.Uuid uuid(String letter) {
    return Wire.Uuid.newBuilder().setUuid(ByteString.copyFromUtf8(letter.repeat(16))).build();
  }

  private static String name(int number) {
    return "%03d.lance".formatted(number);
  }

  private static String key(int version) {
    return "_versions/" + version + ".manifest";
  }
}

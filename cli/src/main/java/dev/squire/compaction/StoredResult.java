package dev.squire.compaction;

import static java.util.stream.Collectors.toSet;

import dev.squire.RefusedException;
import dev.squire.lance.FileKind;
import dev.squire.lance.Manifest;
import dev.squire.lance.Schema;
import dev.squire.store.ObjectStore;
import dev.squire.upkeep.CompactionTask;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.RowIdMeta;
import org.lance.fragment.VersionMeta;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A {@link Rewritten} as plain values, on its way from one pod to another.
 *
 * @param rowAddresses in Base64
 */
record StoredResult(List<Long> sources, List<Fragment> fragments, String rowAddresses) {
  private static final Pattern FILE_NAME = Pattern.compile("[\\w-]+\\.lance");

  /** The last three are there with stable row ids, in the engine's own JSON. */
  record Fragment(
      long rows,
      List<File> files,
      @Nullable String rowIds,
      @Nullable String createdAt,
      @Nullable String updatedAt) {}

  record File(
      String path, long bytes, List<Integer> fields, List<Integer> columns, int major, int minor) {}

  static StoredResult of(Rewritten done) {
    return new StoredResult(
        done.task().ids(),
        done.fragments().stream().map(StoredResult::store).toList(),
        Base64.getEncoder().encodeToString(done.rowAddresses().array()));
  }

  /**
   * @throws RefusedException unless it accounts for the task's rows, in new files that are there
   */
  Rewritten checked(CompactionTask task, Manifest version, ObjectStore store) {
    Rewritten done;
    try {
      require(sources.equals(task.ids()), "it is for other fragments");
      byte[] addresses = Base64.getDecoder().decode(rowAddresses);
      require(
          addresses.length == 0 || fit(addresses, task),
          "its row addresses are not those of its sources");
      done =
          new Rewritten(
              task,
              fragments.stream().map(StoredResult::load).toList(),
              ByteBuffer.wrap(addresses));
    } catch (RefusedException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw invalid("it is malformed");
    }
    done.requireAllRows();
    require(
        Collections.disjoint(done.keys(), Rewritten.keysIn(version)),
        "it names a file that the table already has");
    Set<Integer> fields =
        version.schema().columns().stream().map(Schema.Column::id).collect(toSet());
    for (File file : fragments.stream().flatMap(fragment -> fragment.files().stream()).toList()) {
      require(
          FILE_NAME.matcher(file.path()).matches() && fields.containsAll(file.fields()),
          "it describes no data file of this table");
      // An older file may belong to an older version, and a failed commit would delete it.
      Instant planned = version.file().object().modified();
      require(
          planned != null
              && store
                  .stat(FileKind.DATA.directory() + file.path())
                  .filter(found -> found.hasAged(Duration.ofSeconds(1), planned))
                  .isEmpty(),
          file.path() + " is older than the plan");
    }
    done.requireFiles(store);
    return done;
  }

  private static boolean fit(byte[] addresses, CompactionTask task) throws IOException {
    Roaring64NavigableMap rows = new Roaring64NavigableMap();
    rows.deserializePortable(new DataInputStream(new ByteArrayInputStream(addresses)));
    // An address is a fragment's id above the row's offset in it.
    return rows.getLongCardinality() == task.rows()
        && task.sources().stream()
            .allMatch(
                source ->
                    below(rows, (source.id() << 32) + source.rows())
                            - below(rows, source.id() << 32)
                        == source.liveRows());
  }

  private static long below(Roaring64NavigableMap rows, long address) {
    return address == 0 ? 0 : rows.rankLong(address - 1);
  }

  private static Fragment store(FragmentMetadata fragment) {
    return new Fragment(
        fragment.getPhysicalRows(),
        fragment.getFiles().stream()
            .map(
                file ->
                    new File(
                        file.getPath(),
                        file.getFileSizeBytes(),
                        IntStream.of(file.getFields()).boxed().toList(),
                        IntStream.of(file.getColumnIndices()).boxed().toList(),
                        file.getFileMajorVersion(),
                        file.getFileMinorVersion()))
            .toList(),
        unlessNull(fragment.getRowIdMeta(), RowIdMeta::getMetadata),
        unlessNull(fragment.getCreatedAtVersionMeta(), VersionMeta::getMetadata),
        unlessNull(fragment.getLastUpdatedAtVersionMeta(), VersionMeta::getMetadata));
  }

  private static FragmentMetadata load(Fragment fragment) {
    require(!fragment.files().isEmpty(), "a fragment has no file");
    require(
        Stream.of(fragment.rowIds(), fragment.createdAt(), fragment.updatedAt())
            .allMatch(
                json -> json == null || json.toLowerCase(Locale.ROOT).startsWith("{\"inline\"")),
        "its row ids lie elsewhere");
    return new FragmentMetadata(
        0,
        fragment.files().stream()
            .map(
                file ->
                    new DataFile(
                        file.path(),
                        array(file.fields()),
                        array(file.columns()),
                        file.major(),
                        file.minor(),
                        file.bytes(),
                        null))
            .toList(),
        fragment.rows(),
        null,
        unlessNull(fragment.rowIds(), RowIdMeta::new),
        unlessNull(fragment.createdAt(), VersionMeta::new),
        unlessNull(fragment.updatedAt(), VersionMeta::new));
  }

  private static int[] array(List<Integer> numbers) {
    return numbers.stream().mapToInt(number -> number).toArray();
  }

  private static <T, R> @Nullable R unlessNull(@Nullable T value, Function<T, R> convert) {
    return value == null ? null : convert.apply(value);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw invalid(otherwise);
    }
  }

  private static RefusedException invalid(String why) {
    return new RefusedException("ResultInvalid", "A worker's result cannot be used: " + why + ".");
  }
}

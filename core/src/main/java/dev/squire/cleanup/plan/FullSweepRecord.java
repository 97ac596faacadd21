package dev.squire.cleanup.plan;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.lance.FileKind;
import dev.squire.lance.Manifest;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.store.PackedObjects;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * When the table's files were last listed, and how that listing showed those that will go soon.
 *
 * <p>It spares a routine run a request for each file that it deletes. It is never the reason why a
 * file goes, nor proof that one is still there, so a stale one does no harm, and runs may overwrite
 * each other's. Without one, the run is a full sweep.
 *
 * @param time on the store's clock
 * @param fileCount how many files the table had left
 * @param hasSidecars whether it had any
 */
public record FullSweepRecord(
    Instant time, int fileCount, boolean hasSidecars, List<StoredObject> objects) {
  /** Among the keys that every plan lists, so that a table without a record pays nothing. */
  public static final String KEY = Ledger.DIRECTORY + "sweep.cache";

  private static final int MAX_BYTES = 64 << 20;

  private static final Set<FileKind> REMEMBERED =
      Set.of(FileKind.DATA, FileKind.BLOB, FileKind.DELETION, FileKind.TRANSACTION);

  /** Whether a full sweep with this plan leaves a table that is worth a record. */
  static boolean isWanted(CleanupPlan plan, RoutineLimits limits) {
    return plan.stayingFiles().cardinality() > limits.smallTable();
  }

  /** Whether the plan's listing showed one, sound or not. */
  static boolean isListed(PlanInputs inputs) {
    return inputs.files().stream().anyMatch(file -> file.key().equals(KEY));
  }

  /** Remembers the oldest of the files that no head needs, each with all of its unit. */
  static FullSweepRecord of(CleanupPlan plan, Instant time, RoutineLimits limits) {
    List<TableFile> files = plan.inputs().files();
    FileUsage usage = plan.inputs().usage();
    BitSet staying = plan.stayingFiles();
    boolean hasSidecars = staying.stream().anyMatch(i -> files.get(i).kind() == FileKind.BLOB);
    // An undo window counts the sidecars of a removed version, also those that a head has.
    boolean withHeads = hasSidecars && plan.settings().hasUndoWindow();
    FileUsage.Group heads =
        usage.group(plan.inputs().heads().stream().map(Manifest::file).toList());
    BitSet candidates = new BitSet();
    staying.stream()
        .filter(i -> isRemembered(files.get(i)) && (withHeads || !usage.isNeeded(i, heads)))
        .forEach(candidates::set);
    BitSet units = new BitSet();
    // The time above the index, so that a million of them sort without an object each.
    candidates.stream()
        .mapToLong(i -> (written(files.get(i).object()).getEpochSecond() << (Integer.SIZE - 1)) | i)
        .sorted()
        .limit(limits.mostRemembered())
        .forEach(packed -> units.set(usage.unit((int) (packed & Integer.MAX_VALUE))));
    BitSet chosen = new BitSet();
    candidates.stream().filter(i -> units.get(usage.unit(i))).forEach(chosen::set);
    return new FullSweepRecord(
        time, staying.cardinality(), hasSidecars, LazyLists.of(chosen, i -> files.get(i).object()));
  }

  private static boolean isRemembered(TableFile file) {
    return file.root().isEmpty()
        && REMEMBERED.contains(file.kind())
        && file.object().modified() != null;
  }

  private static Instant written(StoredObject object) {
    return requireNonNull(object.modified());
  }

  /** With these as well. Empty if there are none, or far too many in all. */
  Optional<FullSweepRecord> plus(List<StoredObject> found, RoutineLimits limits) {
    Map<String, StoredObject> added = new TreeMap<>();
    found.stream().filter(o -> o.modified() != null).forEach(o -> added.put(o.key(), o));
    objects.forEach(object -> added.remove(object.key()));
    List<StoredObject> all = LazyLists.joined(objects, List.copyOf(added.values()));
    return added.isEmpty() || all.size() > 2L * limits.mostRemembered()
        ? Optional.empty()
        : Optional.of(new FullSweepRecord(time, fileCount, hasSidecars, all));
  }

  /**
   * A tenth early, since a cleanup that starts once in each interval would otherwise find the last
   * sweep a little too recent. A record from the future counts as just as old.
   */
  boolean isDue(Duration interval, Instant now) {
    return Duration.between(time, now).abs().compareTo(interval.minus(interval.dividedBy(10))) >= 0;
  }

  /** Empty at any doubt. */
  static Optional<FullSweepRecord> read(Table table, @Nullable String tableId) {
    // The format's checksum is tested when the stream ends.
    try (InputStream content =
        new GZIPInputStream(
            new ByteArrayInputStream(table.store().read(KEY, 0, MAX_BYTES).orElse(new byte[0])))) {
      CodedInputStream in = CodedInputStream.newInstance(content);
      if (in.readUInt32() != Ledger.FORMAT || !in.readString().equals(tableId)) {
        return Optional.empty();
      }
      Instant time = readTime(in);
      int fileCount = in.readUInt32();
      boolean hasSidecars = in.readBool();
      List<StoredObject> objects = new PackedObjects();
      while (!in.isAtEnd()) {
        objects.add(
            new StoredObject(in.readString(), in.readInt64(), readTime(in), in.readString()));
      }
      return Optional.of(new FullSweepRecord(time, fileCount, hasSidecars, objects));
    } catch (IOException | StoreException e) {
      return Optional
          .empty(); // The table is listed in its place, and tells if the store is at fault.
    }
  }

  void store(Table table, String tableId) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream content = new GZIPOutputStream(bytes)) {
      CodedOutputStream out = CodedOutputStream.newInstance(content);
      out.writeUInt32NoTag(Ledger.FORMAT);
      out.writeStringNoTag(tableId);
      writeTime(out, time);
      out.writeUInt32NoTag(fileCount);
      out.writeBoolNoTag(hasSidecars);
      for (StoredObject object : objects) {
        out.writeStringNoTag(object.key());
        out.writeInt64NoTag(object.size());
        writeTime(out, written(object));
        out.writeStringNoTag(object.etag());
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    new Ledger(table).requireSameTable(tableId);
    table.store().put(KEY, bytes.toByteArray());
  }

  private static void writeTime(CodedOutputStream out, Instant time) throws IOException {
    out.writeInt64NoTag(time.toEpochMilli());
  }

  private static Instant readTime(CodedInputStream in) throws IOException {
    return Instant.ofEpochMilli(in.readInt64());
  }
}

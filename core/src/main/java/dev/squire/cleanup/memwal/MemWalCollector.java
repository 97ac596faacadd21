package dev.squire.cleanup.memwal;

import dev.squire.Progress;
import dev.squire.Time;
import dev.squire.cleanup.explain.FileStatus;
import dev.squire.cleanup.plan.ClaimCollector;
import dev.squire.cleanup.plan.CleanupSettings;
import dev.squire.cleanup.plan.LazyLists;
import dev.squire.cleanup.plan.VersionGaps;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.TableFile;
import dev.squire.ledger.Ledger;
import dev.squire.memwal.ShardFile;
import dev.squire.memwal.ShardManifest;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pins;
import dev.squire.pin.QuarantinePin;
import dev.squire.retention.Claim;
import dev.squire.retention.Reason;
import dev.squire.store.BulkDeleter;
import dev.squire.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Carries out a {@link MemWalPlan}, after the cleanup has removed its versions.
 *
 * <p>A scan reads its version and the generations that the shards list now. So to unlist a
 * generation is to take its rows from every version that has not merged it, and no error would
 * tell. A lease is granted only on a version that exists, and a restore commits within {@code
 * settle} of reading one. A generation is therefore unlisted only if no version needs it at two
 * moments that lie {@code settle} apart.
 *
 * <p>Its files go in a later run, which finds it unlisted first, and looks for pins second. Either
 * that run sees a reader's pin, or the reader has seen a shard manifest without the generation.
 */
public final class MemWalCollector {
  /** Each attempt loses only to a flush, or to another cleanup. The next run tries again. */
  private static final int ATTEMPTS = 10;

  private final Table table;
  private final Ledger ledger;
  private final String tableId;
  private final CleanupSettings settings;
  private final BulkDeleter deleter;
  private final Progress progress;
  private final Time time;
  private final Map<ManifestFile, MergeProgress> known = new LinkedHashMap<>();

  /** Each look adds to what it keeps. */
  private MemWalPlan plan;

  private Map<String, Long> heads = Map.of();
  private long firstLookEnded;

  private MemWalCollector(
      Table table, MemWalPlan plan, String tableId, BulkDeleter deleter, Progress progress) {
    this.table = table;
    this.ledger = new Ledger(table);
    this.tableId = tableId;
    this.plan = plan;
    this.settings = plan.settings();
    this.deleter = deleter;
    this.progress = progress;
    this.time = table.environment().time();
    plan.inputs().progress().forEach(version -> known.put(version.version(), version));
  }

  /** Takes the first look, so that the wait for the cleanup's other files counts here too. */
  public static MemWalCollector begin(
      Table table, MemWalPlan plan, String tableId, BulkDeleter deleter, Progress progress) {
    MemWalCollector collector = new MemWalCollector(table, plan, tableId, deleter, progress);
    if (plan.hasWork()) {
      collector.heads = VersionGaps.heads(collector.look());
      collector.firstLookEnded = collector.time.nanoTime();
      if (!plan.settings().waitsToSettle()) {
        collector.recordFirstLook();
      }
    }
    return collector;
  }

  public MemWalReport finish() {
    if (!plan.hasWork() || (settings.waitsToSettle() && !lookAgain())) {
      return plan.report(0, List.of());
    }
    if (plan.listsSpentGenerations()) {
      // Or an unlisting could replace the manifest of a flush, or of a new writer's claim.
      ledger.requireConditionalWrites(Ledger.IDENTITY, tableId);
    }
    long unlisted = plan.inputs().shards().stream().mapToLong(this::unlist).sum();
    return plan.report(unlisted, delete());
  }

  private void recordFirstLook() {
    MemWalInputs inputs = plan.inputs();
    PendingUnlisting pending = inputs.pending();
    Instant now = ledger.now(tableId);
    if (pending == null || pending.hasSettled(settings.settle(), inputs.waits().now())) {
      Map<UUID, Long> watermarks = new TreeMap<>();
      inputs.shards().forEach(s -> watermarks.put(s.id(), inputs.versions().watermark(s.id())));
      pending = new PendingUnlisting(tableId, inputs.directory(), now, watermarks, heads);
    }
    pending.store(ledger);
  }

  /** Returns false if a version has come and gone unseen, of which a restore may be under way. */
  private boolean lookAgain() {
    Duration left = settings.settle().minusNanos(time.nanoTime() - firstLookEnded);
    if (plan.listsSpentGenerations() && left.compareTo(Duration.ZERO) > 0) {
      progress.waiting("waiting " + Durations.format(settings.settle()) + " for work in flight");
      time.sleep(left);
    }
    History listed = look();
    // A listing can miss a manifest that is written while it runs.
    return VersionGaps.noneSince(heads, listed) || VersionGaps.noneSince(heads, look());
  }

  /** Spares what the versions need that exist now, and what their pins do. */
  private History look() {
    // The clock comes first, or a pin that is renewed just after the listing would look lapsed.
    Instant now = ledger.now(tableId);
    History history = table.history();
    // A manifest is copied before it is deleted, so it is in one of the two.
    List<ManifestFile> present =
        LazyLists.joined(history.manifests(), UndoWindow.read(table).copies());
    List<ListedPin> pins = new Pins(table).list();
    QuarantinePin.check(pins);
    List<Claim> claims = ClaimCollector.read(table, history, pins, now);
    List<ManifestFile> unread = present.stream().filter(file -> !known.containsKey(file)).toList();
    MergeProgress.readAll(table, unread, settings.accepted(), progress)
        .forEach(version -> known.put(version.version(), version));
    Map<ManifestFile, List<Reason>> reasons = new LinkedHashMap<>();
    present.forEach(file -> reasons.put(file, reasonsFor(file, claims)));
    plan =
        plan.keepingAlso(
            KeptVersions.reading(
                plan.inputs().directory(),
                MergeProgress.withCatchUpCarried(known.values()),
                reasons));
    return history;
  }

  private static List<Reason> reasonsFor(ManifestFile file, List<Claim> claims) {
    return Stream.concat(
            Stream.of(Reason.of(Reason.Rule.WITHIN)),
            claims.stream().filter(claim -> claim.covers(file.id())).map(Claim::reason))
        .toList();
  }

  /**
   * Creates the shard's next manifest as its writer would, which then tries again with the one
   * after. The hint is left to the writer, since a late write could move it back.
   */
  private long unlist(Shard shard) {
    String directory = plan.inputs().directory();
    long watermark = plan.unlistThrough(shard);
    ShardManifest newest = shard.newest();
    for (int attempt = 0; attempt < ATTEMPTS && newest.countThrough(watermark) > 0; attempt++) {
      Optional<ShardManifest> found = readFrom(shard.id(), newest.version());
      if (found.isEmpty() || !found.get().isActive()) {
        break;
      }
      newest = found.get();
      ledger.requireSameTable(tableId);
      String next = ShardFile.manifestKey(directory + shard.id() + "/", newest.version() + 1);
      if (newest.countThrough(watermark) > 0
          && table.store().create(next, newest.successorAbove(watermark))) {
        return newest.countThrough(watermark);
      }
    }
    return 0;
  }

  /** The newest manifest from this version on. Empty if even that one has gone. */
  private Optional<ShardManifest> readFrom(UUID shard, long version) {
    String directory = plan.inputs().directory();
    long newest = version;
    while (table
        .store()
        .stat(ShardFile.manifestKey(directory + shard + "/", newest + 1))
        .isPresent()) {
      newest++;
    }
    return ShardManifest.read(table.store(), directory, shard, newest, settings.accepted());
  }

  private List<TableFile> delete() {
    Map<String, TableFile> garbage = new TreeMap<>();
    plan.filesIn(FileStatus.State.GARBAGE).forEach(file -> garbage.put(file.key(), file));
    List<TableFile> deleted = new ArrayList<>();
    for (Shard shard : plan.inputs().shards()) {
      // Manifests go last, the oldest first, and one that stays stops the later batches: Lance
      // looks for the newest by counting upwards, so gaps are best avoided.
      List<ShardFile> files =
          shard.files().stream()
              .filter(file -> garbage.containsKey(file.object().key()))
              .sorted(
                  Comparator.comparing(ShardFile::kind).reversed().thenComparing(ShardFile::number))
              .toList();
      for (List<ShardFile> batch : BulkDeleter.batches(files)) {
        ledger.requireSameTable(tableId);
        List<ShardFile> gone = deleter.deleteBatch(batch, file -> file.object().key());
        gone.forEach(file -> deleted.add(garbage.get(file.object().key())));
        progress.report("deleting from the MemWAL", deleted.size(), garbage.size());
        if (manifestsAmong(gone) < manifestsAmong(batch)) {
          break;
        }
      }
      Shard.ofKind(files, ShardFile.Kind.GENERATION)
          .map(file -> plan.inputs().directory() + shard.id() + "/" + file.folder() + "/")
          .distinct()
          .forEach(table.store()::prune);
    }
    return deleted;
  }

  private static long manifestsAmong(List<ShardFile> files) {
    return Shard.ofKind(files, ShardFile.Kind.MANIFEST).count();
  }
}

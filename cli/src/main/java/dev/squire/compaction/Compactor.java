package dev.squire.compaction;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.pin.Hold;
import dev.squire.pin.KeptHold;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import dev.squire.store.S3Settings;
import java.util.List;
import java.util.Set;

/** Compacts the main branch of a table. */
public final class Compactor {
  /** The owner of a compaction's own pin. */
  public static final String OWNER = "compact";

  private static final int ATTEMPTS = 3;

  /**
   * @param readVersion the version that was compacted
   */
  public record Result(
      long readVersion, long fragmentsRemoved, long fragmentsAdded, long rowsRewritten) {}

  private final Table table;
  private final S3Settings settings;
  private final long targetRows;
  private final Progress progress;

  public Compactor(Table table, S3Settings settings, long targetRows, Progress progress) {
    this.table = table;
    this.settings = settings;
    this.targetRows = targetRows;
    this.progress = progress;
  }

  /** What {@link #run} would do. It only reads. */
  public Result preview() {
    Manifest head = checked(table.resolve(new VersionSelector.Head(VersionId.MAIN)));
    CompactionPlan plan = CompactionPlan.of(head, targetRows);
    return new Result(
        head.file().number(), plan.fragmentsRemoved(), plan.fragmentsAdded(), plan.rowsRewritten());
  }

  /**
   * @param pin must be for "and later": a hole above our version would hide a writer's delete from
   *     the commit, and the deleted rows would come back
   */
  public Result run(PinRequest pin) {
    for (int attempt = 1; ; attempt++) {
      Result preview = preview();
      if (preview.fragmentsRemoved() == 0) {
        return preview;
      }
      try (KeptHold hold =
          KeptHold.take(table, new VersionSelector.Head(VersionId.MAIN), pin, progress)) {
        return compact(hold.hold());
      } catch (SquireException e) {
        if (!e.reason().equals(Engine.CONFLICT) || attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private Result compact(Hold hold) {
    Manifest head = checked(hold.manifest());
    CompactionPlan plan = CompactionPlan.of(head, targetRows);
    long version = head.file().number();
    if (plan.groups().isEmpty()) {
      return new Result(version, 0, 0, 0);
    }
    progress.report("starting the Lance engine", 0, 0);
    try (Engine engine = Engine.open(table.store().uri(), settings, version, targetRows)) {
      head.indexes().stream()
          .filter(EngineLimits::isVector)
          .map(Manifest.Index::name)
          .distinct()
          .forEach(name -> EngineLimits.checkVectorKind(name, engine.indexKind(name)));
      long done = 0;
      for (List<Manifest.Fragment> group : plan.groups()) {
        progress.report("rewriting fragments", done, plan.fragmentsRemoved());
        engine.rewrite(group);
        done += group.size();
      }
      // The commit goes on top of the newest version, which a writer may have changed in kind.
      Manifest newest = checked(table.resolve(new VersionSelector.Head(VersionId.MAIN)));
      requireSameIndexes(head, newest);
      hold.verify();
      progress.report("committing", 0, 0);
      return new Result(version, done, engine.commit(), plan.rowsRewritten());
    }
  }

  private static void requireSameIndexes(Manifest planned, Manifest newest) {
    if (!planned.indexes().equals(newest.indexes())) {
      throw Engine.conflict(null);
    }
  }

  private Manifest checked(ManifestFile file) {
    Manifest manifest = table.read(file);
    EngineLimits.check(manifest);
    EngineLimits.address(table.store().uri());
    if (!manifest.autoCleanup().isEmpty()) {
      requireOtherPinsTagged();
    }
    return manifest;
  }

  /**
   * Our commit would set off Lance's own cleanup, which cannot be told to skip and sees only tags.
   */
  private void requireOtherPinsTagged() {
    List<ListedPin> pins = new Pins(table).list();
    Set<String> tagged = table.refs().list().pinIds();
    for (ListedPin listed : pins) {
      Pin pin = listed.pin();
      if (!tagged.contains(pin.id()) && !pin.owner().equals(OWNER)) {
        throw new RefusedException(
            "AutoCleanupOn",
            "A commit would start Lance's auto-cleanup, which could remove %s: '%s' has pinned it without a tag. Remove lance.auto_cleanup.interval from the table's config, or let pins be tagged."
                .formatted(pin.version(), pin.holder()));
      }
    }
  }
}

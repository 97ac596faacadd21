package dev.squire.compaction;

import dev.squire.Progress;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.pin.Hold;
import dev.squire.pin.KeptHold;
import dev.squire.pin.PinRequest;
import dev.squire.store.S3Settings;
import java.time.Duration;
import java.util.List;

/** Compacts the main branch of a table. */
public final class Compactor {
  private static final VersionSelector HEAD = new VersionSelector.Head(VersionId.MAIN);
  private static final Duration PIN_TTL = Duration.ofMinutes(5);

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
    return preview(checkedHead());
  }

  /**
   * @param holder the name on the pin that guards the work
   * @param tagPin whether that pin gets a tag. Where auto-cleanup is on, it always does
   */
  public Result run(String holder, boolean tagPin) {
    for (int attempt = 1; ; attempt++) {
      Manifest head = checkedHead();
      Result preview = preview(head);
      if (preview.fragmentsRemoved() == 0) {
        return preview;
      }
      // "And later": a hole above our version would hide a writer's delete from the commit, and
      // the deleted rows would come back.
      PinRequest pin =
          new PinRequest("compact", holder, true, PIN_TTL, tagPin || !head.autoCleanup().isEmpty());
      try (KeptHold hold = KeptHold.take(table, HEAD, pin, progress)) {
        return compact(hold.hold());
      } catch (SquireException e) {
        if (!e.reason().equals(Engine.CONFLICT) || attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private Result preview(Manifest head) {
    CompactionPlan plan = CompactionPlan.of(head, targetRows);
    return new Result(
        head.file().number(), plan.fragmentsRemoved(), plan.fragmentsAdded(), plan.rowsRewritten());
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
      head.indexes().forEach(index -> EngineLimits.checkInEngine(index, engine::indexKind));
      long done = 0;
      for (List<Manifest.Fragment> group : plan.groups()) {
        progress.report("rewriting fragments", done, plan.fragmentsRemoved());
        engine.rewrite(group);
        done += group.size();
      }
      // The commit goes on top of the newest version, which a writer may have changed in kind.
      if (!checkedHead().indexes().equals(head.indexes())) {
        throw Engine.conflict(null);
      }
      hold.verify();
      progress.report("committing", 0, 0);
      return new Result(version, done, engine.commit(), plan.rowsRewritten());
    }
  }

  private Manifest checked(ManifestFile file) {
    Manifest manifest = table.read(file);
    EngineLimits.check(manifest);
    EngineLimits.address(table.store().uri());
    if (!manifest.autoCleanup().isEmpty()) {
      AutoCleanupGuard.check(table);
    }
    return manifest;
  }

  private Manifest checkedHead() {
    return checked(table.resolve(HEAD));
  }
}

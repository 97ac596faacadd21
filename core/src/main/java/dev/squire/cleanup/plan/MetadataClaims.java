package dev.squire.cleanup.plan;

import dev.squire.RefusedException;
import dev.squire.cursor.Cursor;
import dev.squire.cursor.CursorPolicy;
import dev.squire.cursor.CursorReader;
import dev.squire.lance.History;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.promotion.BacklogReader;
import dev.squire.promotion.Promotion;
import dev.squire.promotion.PromotionBacklog;
import dev.squire.retention.Claim;
import dev.squire.retention.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The versions from which on all must stay, by what the heads say: cursors, and the backlog. */
public record MetadataClaims(
    List<Cursor> cursors, List<Claim> claims, MetadataClaims.Settings settings) {
  /** As {@code FloorPolicy}. */
  public record Settings(@Nullable CursorPolicy cursors, boolean keepUnpromoted) {
    static final Settings NONE = new Settings(null, false);
  }

  /**
   * @param heads those of main and of the recorded branches in {@code history}
   */
  public static MetadataClaims read(
      Table table, History history, List<Manifest> heads, Settings settings, Instant now) {
    List<Cursor> cursors = new ArrayList<>();
    List<Claim> claims = new ArrayList<>();
    boolean promoting = settings.keepUnpromoted();
    for (Manifest head : heads) {
      String branch = head.file().id().branch();
      List<ManifestFile> chain = Objects.requireNonNull(history.chains().get(branch));
      promoting |= PromotionBacklog.isKept(head, settings.keepUnpromoted());
      Promotion.claim(table, chain, head, settings.keepUnpromoted()).ifPresent(claims::add);
      if (settings.cursors() != null) {
        Optional<PromotionBacklog> backlog =
            PromotionBacklog.isKept(head, settings.keepUnpromoted())
                ? Optional.of(new BacklogReader(table, chain).at(head))
                : Optional.empty();
        if (backlog.filter(read -> !read.isCertain()).isPresent()) {
          // The write that cannot be read may be a cursor on any version.
          claims.add(new Claim(VersionId.onMain(0), true, Reason.of(Reason.Rule.UNPROMOTED)));
        }
        Map<String, String> unpromoted = backlog.isPresent() ? backlog.get().changes() : Map.of();
        // A branch starts with a copy of its parent's cursors, which nobody will ever move.
        long fork = history.record(branch).map(record -> record.forkPoint().number()).orElse(0L);
        CursorReader.read(table, chain, head, settings.cursors(), unpromoted, now).stream()
            .filter(c -> c.state() == Cursor.State.INVALID || c.version().number() >= fork)
            .forEach(cursors::add);
      }
    }
    cursors.forEach(cursor -> cursor.claim().ifPresent(claims::add));
    return new MetadataClaims(cursors, claims, new Settings(settings.cursors(), promoting));
  }

  /** Whether a newer head could claim versions. */
  public boolean followsHeads() {
    return !settings.equals(Settings.NONE);
  }

  /**
   * The claims of a later history, in which a cursor may have been written or moved back, or a
   * restore may have taken the mark back.
   */
  public List<Claim> claimsIn(Table table, History later, Instant now) {
    if (!followsHeads()) {
      return List.of();
    }
    List<Manifest> heads = later.recordedHeads().stream().map(table::read).toList();
    return read(table, later, heads, settings, now).claims();
  }

  public List<String> warnings() {
    return cursors.stream().flatMap(cursor -> cursor.warning().stream()).toList();
  }

  /**
   * @throws RefusedException if a cursor's value is no version
   */
  public void requireValid() {
    for (Cursor cursor : cursors) {
      if (cursor.state() == Cursor.State.INVALID) {
        throw new RefusedException("InvalidCursor", cursor.warning().orElseThrow());
      }
    }
  }
}

package dev.squire.undo;

import static java.util.Objects.requireNonNull;

import dev.squire.Progress;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.Time;
import dev.squire.cleanup.window.UndoWindow;
import dev.squire.lance.History;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestNames;
import dev.squire.lance.Table;
import dev.squire.lance.VersionHint;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionSelector;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.pin.Pin;
import dev.squire.pin.PinRequest;
import dev.squire.pin.Pins;
import dev.squire.time.Durations;
import dev.squire.time.Stopwatch;
import dev.squire.verify.Verifier;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Writes removed manifests back under their own numbers.
 *
 * <p>It first places a pin, which keeps cleanups from ending the undo window, and from removing the
 * versions again. Only then does it look for their notices, at the window, and at the files, and it
 * looks at the files again after it has written. It deletes nothing from the window, so it can be
 * killed at any moment, and run again.
 */
public final class Undo {
  public static final Duration DEFAULT_HOLD = Duration.ofDays(3);

  static final String NOTHING_TO_UNDO = "NothingToUndo";
  static final String NOT_WHOLE = "VersionNotWhole";
  static final String HISTORY_CHANGED = "HistoryChanged";
  static final String CLEANUP_UNDER_WAY = "CleanupUnderWay";

  /** The pin must outlast a write that is under way, which can take {@link Notice#LIFETIME}. */
  private static final Duration SHORTEST_HOLD = Duration.ofHours(2);

  /** Longer than the notice of a dead cleanup's run holds up pins. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  private static final Duration POLL = Duration.ofSeconds(2);

  private final Table table;
  private final Ledger ledger;
  private final Pins pins;
  private final UndoSelector selector;
  private final Duration hold;
  private final UndoCheck check;
  private final Progress progress;

  /**
   * @param hold for how long no cleanup may remove the versions again
   * @param accepted the unclassified fields and flags that an administrator has vouched for
   */
  public Undo(
      Table table,
      UndoSelector selector,
      Duration hold,
      Set<String> accepted,
      Verifier.BaseLister baseLister,
      Progress progress) {
    if (hold.compareTo(SHORTEST_HOLD) < 0) {
      throw new IllegalArgumentException(
          "hold (--hold) is %s, too short to protect the undo itself. Write %s or more, and release the pin when you no longer need it."
              .formatted(Durations.format(hold), Durations.format(SHORTEST_HOLD)));
    }
    this.table = table;
    this.ledger = new Ledger(table);
    this.pins = new Pins(table);
    this.selector = selector;
    this.hold = hold.truncatedTo(ChronoUnit.SECONDS);
    this.check = new UndoCheck(table, accepted, baseLister, progress);
    this.progress = progress;
  }

  /**
   * What {@link #run} would do now. It only reads.
   *
   * @throws RefusedException if a version cannot be brought back exactly
   */
  public UndoReport preview() {
    String tableId = tableId();
    Instant localNow = table.environment().time().now();
    Instant now = table.estimateTime();
    List<RemovedVersion> removed = RemovedVersion.list(table, now);
    List<RemovedVersion> wanted = select(removed, Duration.between(localNow, now));
    History history = table.history();
    return report(
        removed, wanted, check.absentAndWhole(wanted, history, tableId), history, List.of(), now);
  }

  /**
   * @param holder whom its pins name
   * @throws RefusedException if one cannot be brought back exactly. All are checked before any is
   *     written, and again afterwards
   */
  public UndoReport run(String holder) {
    String tableId = tableId();
    Instant localNow = table.environment().time().now();
    Instant now = ledger.now(tableId);
    List<RemovedVersion> removed = RemovedVersion.list(table, now);
    List<RemovedVersion> wanted = select(removed, Duration.between(localNow, now));
    ledger.requireConditionalWrites(Ledger.IDENTITY, tableId);
    Stopwatch sincePinned = new Stopwatch(table.environment().time());
    List<Pin> placed = new ArrayList<>();
    History history;
    List<RemovedVersion> absent;
    try {
      for (RemovedVersion oldest : oldestOfEachBranch(wanted)) {
        placed.add(
            pins.place(
                UndoCheck.copyOf(oldest),
                new PinRequest(
                    UndoWindow.PIN_OWNER,
                    "undo-" + holder,
                    /* andLater= */ true,
                    hold,
                    /* tag= */ false)));
      }
      placed.forEach(this::awaitCleanups);
      requireOpenWindow(wanted, tableId);
      history = table.history();
      absent = check.absentAndWhole(wanted, history, tableId);
    } catch (SquireException e) {
      placed.forEach(pin -> pins.releaseAfter(e, pin));
      throw e;
    }
    if (!absent.isEmpty()) {
      writeBack(absent, history, tableId, sincePinned);
      requireStillWhole(wanted, history, tableId);
    }
    return report(removed, wanted, absent, history, placed, now);
  }

  private String tableId() {
    table.versions(VersionId.MAIN); // Tells a missing table from an empty window.
    return ledger.tableId().orElseThrow(Undo::emptyWindow);
  }

  private List<RemovedVersion> select(List<RemovedVersion> removed, Duration storeAhead) {
    if (removed.isEmpty()) {
      throw emptyWindow();
    }
    return RemovedVersion.distinct(selector.onStoreClock(storeAhead).select(removed));
  }

  private static RefusedException emptyWindow() {
    return new RefusedException(
        NOTHING_TO_UNDO,
        "No removed version waits in an undo window. Only a cleanup with cleanup.undoWindow (--undo-window) can be undone, and only until that time has passed.");
  }

  private static Collection<RemovedVersion> oldestOfEachBranch(List<RemovedVersion> inOrder) {
    Map<String, RemovedVersion> oldest = new TreeMap<>();
    inOrder.forEach(removed -> oldest.putIfAbsent(removed.id().branch(), removed));
    return oldest.values();
  }

  /** A delete that is still under way would take the manifest that this writes. */
  private void awaitCleanups(Pin pin) {
    Time time = table.environment().time();
    Stopwatch waited = new Stopwatch(time);
    while (pins.announced(pin).isPresent()) {
      if (waited.hasReached(LONGEST_WAIT)) {
        throw new RefusedException(
            CLEANUP_UNDER_WAY,
            "A cleanup is removing these versions or later ones. Undo again once it has ended. If it died just as it deleted some, that takes up to %s."
                .formatted(Durations.format(Notice.LIFETIME)));
      }
      progress.waiting("waiting for a cleanup that is removing versions");
      time.sleep(POLL);
    }
  }

  /** After the pins: a cleanup that ends one of these windows from now on will see them. */
  private void requireOpenWindow(List<RemovedVersion> wanted, String tableId) {
    Instant now = ledger.now(tableId);
    Set<ManifestFile> copies =
        new HashSet<>(UndoWindow.read(table).where(entry -> entry.canBeUndone(now)).copies());
    for (RemovedVersion removed : wanted) {
      if (!copies.contains(UndoCheck.copyOf(removed))) {
        throw new RefusedException(
            NOTHING_TO_UNDO, "The undo window of %s has just ended.".formatted(removed.id()));
      }
    }
  }

  private void writeBack(
      List<RemovedVersion> absent, History history, String tableId, Stopwatch sincePinned) {
    // The newest first, so that what is back after a kill follows on from the history.
    Map<ManifestFile, RemovedVersion> byCopy = new LinkedHashMap<>();
    Set<String> roots = new HashSet<>();
    for (int i = absent.size() - 1; i >= 0; i--) {
      ManifestFile copy = UndoCheck.copyOf(absent.get(i));
      byCopy.put(copy, absent.get(i));
      if (roots.add(copy.root())) {
        // Lance ignores a hint that names a missing version. It would believe it again.
        VersionHint.dropUnlessAbove(table.store(), copy.root(), copy.number());
      }
    }
    AtomicInteger done = new AtomicInteger();
    List<ManifestFile> copies = List.copyOf(byCopy.keySet());
    table
        .environmentFor(copies)
        .changeEach(
            copies,
            copy -> {
              write(requireNonNull(byCopy.get(copy)), history, tableId, sincePinned);
              return copy;
            },
            (copy, same) ->
                progress.report("bringing versions back", done.incrementAndGet(), copies.size()));
  }

  /** In a table or branch that was made again, the manifest could become the head. */
  private void write(
      RemovedVersion removed, History history, String tableId, Stopwatch sincePinned) {
    ManifestFile copy = UndoCheck.copyOf(removed);
    byte[] content = check.content(copy);
    // Lance may have migrated the names of the manifests since.
    String key =
        ManifestNames.keyLike(
            history.head(copy.id().branch()).orElseThrow(), copy.root(), copy.number());
    check.requireUnchanged(copy.id(), history, tableId);
    requireInTime(sincePinned);
    boolean created = false;
    try {
      created = table.store().create(key, content);
      check.requireUnchanged(copy.id(), history, tableId);
    } catch (SquireException e) {
      // Also if it seems not to be created: a write can land and fail, or find itself in the way.
      try {
        StrayManifest.takeBack(table, key, content, created, history);
      } catch (SquireException takingBack) {
        e.addSuppressed(takingBack);
      }
      throw e;
    }
    if (!created) {
      check.requireSameManifest(removed, table.resolve(new VersionSelector.Exact(copy.id())));
    }
  }

  /** A cleanup of a release without undo windows may have planned before the window existed. */
  private void requireStillWhole(List<RemovedVersion> wanted, History history, String tableId) {
    try {
      check.requireWhole(wanted, history, tableId);
    } catch (RefusedException e) {
      RefusedException late =
          new RefusedException(
              e.reason(),
              "The versions are back in the history, but do not rely on them. " + e.getMessage());
      late.addSuppressed(e);
      throw late;
    }
  }

  private void requireInTime(Stopwatch sincePinned) {
    if (sincePinned.hasReached(hold.minus(Notice.LIFETIME))) {
      throw new RefusedException(
          "PinLost",
          "The undo has taken nearly as long as its pin lasts, and has stopped. Undo again with a longer --hold.");
    }
  }

  private UndoReport report(
      List<RemovedVersion> removed,
      List<RemovedVersion> wanted,
      List<RemovedVersion> absent,
      History history,
      List<Pin> placed,
      Instant now) {
    Set<VersionId> others = new HashSet<>(ids(removed));
    ids(wanted).forEach(others::remove);
    history.manifests().forEach(file -> others.remove(file.id()));
    Set<VersionId> alreadyThere = new TreeSet<>(ids(wanted));
    ids(absent).forEach(alreadyThere::remove);
    return new UndoReport(
        wanted.stream().map(one -> one.removal().id()).distinct().toList(),
        ids(absent),
        List.copyOf(alreadyThere),
        others.size(),
        placed,
        now.plus(hold).truncatedTo(ChronoUnit.SECONDS));
  }

  private static List<VersionId> ids(List<RemovedVersion> versions) {
    return versions.stream().map(RemovedVersion::id).toList();
  }
}

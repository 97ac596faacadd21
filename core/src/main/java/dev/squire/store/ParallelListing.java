package dev.squire.store;

import dev.squire.Environment;
import dev.squire.store.ObjectStore.Page;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Lists a large directory in several pieces at once.
 *
 * <p>A piece starts at a guessed key, and follows the store's own pages until it meets the very key
 * with which the next piece began. So the pieces add up to one listing, whatever the store's order
 * and whatever it makes of a start key. A bad guess costs a request, and never an object.
 *
 * <p>Unlike one listing, it may look at a later key before an earlier one. So does a disk, and no
 * caller may draw conclusions from the order within {@link ObjectStore#list(String)}.
 */
public final class ParallelListing {
  /** A shorter listing is over before pieces could pay for their requests. */
  static final int PAGES_IN_SEQUENCE = 16;

  /** Each piece costs one request more, so this bounds what is added. */
  static final int PAGES_FOR_A_PIECE = 4;

  /** With fewer keys to choose from, too little is left of a piece to share it. */
  private static final int FEWEST_SPLIT_KEYS = 3;

  private static final class Piece {
    final ObjectStore.Pages pages;
    final List<StoredObject> objects = new PackedObjects();

    /** The piece whose rest it is to share, until its first page shows where it begins. */
    @Nullable Piece parent;

    @Nullable Piece next;
    String firstKey = "";
    String lastKey = "";
    List<String> splitKeys = List.of();
    boolean ended;

    Piece(ObjectStore.Pages pages, @Nullable Piece parent) {
      this.pages = pages;
      this.parent = parent;
    }
  }

  private final ObjectStore store;
  private final String directory;
  private final Environment environment;
  private final Piece first;
  private final Queue<Piece> wantingAPage = new ArrayDeque<>();
  private final List<Piece> running = new ArrayList<>();
  private final NavigableSet<String> triedKeys = new TreeSet<>();
  private int pagesRead;

  private ParallelListing(ObjectStore store, String directory, Environment environment) {
    this.store = store;
    this.directory = directory;
    this.environment = environment;
    this.first = new Piece(store.pages(directory, null), null);
  }

  /** As {@link ObjectStore#list(String)}. It fails if any of its requests does. */
  public static List<StoredObject> of(
      ObjectStore store, String directory, Environment environment) {
    return new ParallelListing(store, directory, environment).list();
  }

  private List<StoredObject> list() {
    Page page = first.pages.next();
    if (page.complete()) {
      return page.objects();
    }
    running.add(first);
    take(first, page);
    environment.fetchUntilEmpty(wantingAPage, piece -> piece.pages.next(), this::take);
    List<List<StoredObject>> parts = new ArrayList<>();
    for (Piece piece = first; piece != null; piece = piece.next) {
      parts.add(piece.objects);
    }
    return new JoinedList<>(parts);
  }

  private void take(Piece piece, Page page) {
    if (piece.parent != null) {
      piece.ended = !linkAfter(piece.parent, piece, page);
      piece.parent = null;
    }
    if (!piece.ended) {
      append(piece, page);
    }
    if (piece.ended) {
      running.remove(piece);
    } else {
      pagesRead++;
      piece.splitKeys = SplitKeys.after(page.objects(), directory.length());
      wantingAPage.add(piece);
    }
    while (mayAddAPiece() && splitTheLongest()) {}
  }

  /** Returns false if the piece begins nowhere in what its parent has left to list. */
  private static boolean linkAfter(Piece parent, Piece piece, Page page) {
    if (parent.ended || page.objects().isEmpty()) {
      return false;
    }
    String key = page.objects().get(0).key();
    if (key.compareTo(parent.lastKey) <= 0
        || (parent.next != null && key.compareTo(parent.next.firstKey) >= 0)) {
      return false;
    }
    piece.firstKey = key;
    piece.next = parent.next;
    parent.next = piece;
    return true;
  }

  private static void append(Piece piece, Page page) {
    for (StoredObject object : page.objects()) {
      // The key may have been deleted since. Then this piece lists that one's share again.
      while (piece.next != null && object.key().compareTo(piece.next.firstKey) > 0) {
        discardNext(piece, piece.next);
      }
      if (piece.next != null && object.key().equals(piece.next.firstKey)) {
        piece.ended = true;
        return;
      }
      piece.objects.add(object);
      piece.lastKey = object.key();
    }
    if (page.complete()) {
      piece.ended = true;
      while (piece.next != null) {
        discardNext(piece, piece.next);
      }
    }
  }

  private static void discardNext(Piece piece, Piece next) {
    next.ended = true;
    piece.next = next.next;
  }

  private boolean mayAddAPiece() {
    return running.size() < environment.parallelism()
        && pagesRead >= PAGES_IN_SEQUENCE
        && triedKeys.size() < pagesRead / PAGES_FOR_A_PIECE;
  }

  /** Returns false if none is worth it. */
  private boolean splitTheLongest() {
    Piece longest = first;
    List<String> most = List.of();
    for (Piece piece : running) {
      String limit = triedKeys.higher(piece.lastKey);
      List<String> keys =
          piece.splitKeys.stream()
              .takeWhile(key -> limit == null || key.compareTo(limit) < 0)
              .toList();
      if (!piece.ended && keys.size() > most.size()) {
        longest = piece;
        most = keys;
      }
    }
    if (most.size() < FEWEST_SPLIT_KEYS) {
      return false;
    }
    // They lie ever further apart, so the middle of what is left is near the end of the list.
    String key = most.get(most.size() * 4 / 5);
    triedKeys.add(key);
    Piece piece = new Piece(store.pages(directory, key), longest);
    running.add(piece);
    wantingAPage.add(piece);
    return true;
  }
}

package dev.squire.store.azure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.store.KeyRange;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ListingsTest {
  /** The two orders differ on each name that has a slash, against its neighbours. */
  private static final List<String> KEYS =
      List.of(
          "d/a",
          "d/a b",
          "d/a-b",
          "d/a.b",
          "d/a.b/c",
          "d/a/b",
          "d/a/c/d",
          "d/a0",
          "d/b-1/x",
          "d/b.json",
          "d/b/x",
          "d/b/y",
          "d/c",
          "e/a");

  enum Namespace {
    FLAT,
    HIERARCHICAL;

    Comparator<String> order() {
      return Comparator.comparing(name -> this == FLAT ? name : name.replace('/', '\0'));
    }
  }

  /** Before each page it sends an empty one, as for a run of folders or the end of a partition. */
  private static final class Account implements Listings.Source {
    private final Namespace namespace;
    private final List<String> keys;
    private final int longestPage;
    boolean heedsFrom = true;
    int shown;

    Account(Namespace namespace, List<String> keys, int longestPage) {
      this.namespace = namespace;
      this.keys = keys.stream().sorted(namespace.order()).toList();
      this.longestPage = longestPage;
    }

    @Override
    public Listings.Segment list(String prefix, String from, String marker, int size) {
      if (marker == null || !marker.startsWith("!")) {
        String start = marker != null ? marker : from != null && heedsFrom ? from : "";
        return new Listings.Segment(List.of(), "!" + start);
      }
      List<String> left =
          keys.stream()
              .filter(key -> key.startsWith(prefix))
              .filter(key -> namespace.order().compare(key, marker.substring(1)) >= 0)
              .toList();
      int count = Math.min(left.size(), Math.min(size, longestPage));
      shown += count;
      return new Listings.Segment(
          left.stream().limit(count).map(key -> new StoredObject(key, 1, null, "e")).toList(),
          count < left.size() ? left.get(count) : null);
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyRangeIsWholeWhereverAPageEnds(Namespace namespace) {
    List<String> bounds =
        Stream.concat(KEYS.stream(), Stream.of("d/0", "d/a.", "d/b", "d/b.z", "d/z"))
            .filter(key -> key.matches("d/[^/]+"))
            .toList();
    for (int pageSize = 1; pageSize <= 4; pageSize++) {
      Listings listings = new Listings(new Account(namespace, KEYS, pageSize));
      for (String first : bounds) {
        for (String last : bounds) {
          KeyRange range = new KeyRange(first, last, 1);
          assertThat(keysOf(listings.list(range)))
              .as("%s in pages of %d", range, pageSize)
              .containsExactlyInAnyOrderElementsOf(KEYS.stream().filter(range::contains).toList());
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void theNewestOfManyVersionsCostOnePage(Namespace namespace) {
    List<String> keys = manifests(20_000);
    Account account = new Account(namespace, keys, 5000);

    assertThat(keysOf(new Listings(account).list(new KeyRange("v/0", keys.get(1), 1))))
        .isEqualTo(keys.subList(0, 2));
    assertThat(account.shown).isLessThan(20);
  }

  @ParameterizedTest
  @EnumSource
  void aCompletePageHasAllThatFollowsAKey(Namespace namespace) {
    Listings listings = new Listings(new Account(namespace, KEYS, 100));
    for (String after : KEYS) {
      ObjectStore.Page page = listings.page("", after);

      assertThat(page.complete()).isTrue();
      assertThat(keysOf(page.objects()))
          .as(after)
          .containsExactlyInAnyOrderElementsOf(
              KEYS.stream().filter(key -> key.compareTo(after) > 0).toList());
    }
  }

  @ParameterizedTest
  @EnumSource
  void pagesOfOneDirectoryFollowEachOtherEvenIfTheServerAlwaysStartsAtTheTop(Namespace namespace) {
    List<String> keys = manifests(2500);
    for (boolean heedsFrom : List.of(true, false)) {
      Account account = new Account(namespace, keys, 5000);
      account.heedsFrom = heedsFrom;
      List<String> seen = new ArrayList<>();
      ObjectStore.Page page;
      do {
        page = new Listings(account).page("v/", seen.isEmpty() ? null : seen.get(seen.size() - 1));
        seen.addAll(keysOf(page.objects()));
      } while (!page.complete());

      assertThat(seen).isEqualTo(keys);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyPageIsNotTheEnd(Namespace namespace) {
    Listings listings = new Listings(new Account(namespace, KEYS, 2));
    List<StoredObject> all = new ArrayList<>();
    listings.pages("", null).forEach(all::add);

    assertThat(keysOf(all)).containsExactlyInAnyOrderElementsOf(KEYS);
    assertThat(listings.someKeys("d/", 5)).hasSize(5);
    assertThat(listings.someKeys("e/", 5)).containsExactly("e/a");
    assertThat(listings.page("d/", null).objects()).hasSize(2);
    assertThat(listings.page("d/", null).complete()).isFalse();
  }

  private static List<String> manifests(int count) {
    return IntStream.range(0, count).mapToObj(i -> "v/" + (100_000 + i) + ".manifest").toList();
  }

  private static List<String> keysOf(List<StoredObject> objects) {
    return objects.stream().map(StoredObject::key).toList();
  }
}

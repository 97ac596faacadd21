package dev.squire.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.squire.Environment;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.MemoryStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A listing in pieces, against one in sequence. */
class ParallelListingTest {
  private static final Environment MANY = Environment.system();

  enum Names {
    DATA_FILES,
    UUIDS,
    TRANSACTIONS,
    INVERTED_VERSIONS,
    PLAIN_VERSIONS,
    DELETIONS,
    INDEXES,
    WHOLE_TABLE,
    ODD;

    String make(Random random, int n) {
      UUID id = new UUID(random.nextLong(), random.nextLong());
      return switch (this) {
        case DATA_FILES ->
            "data/"
                + Integer.toBinaryString(1 << 24 | random.nextInt(1 << 24)).substring(1)
                + Long.toHexString(random.nextLong())
                + ".lance";
        case UUIDS -> "data/" + id + ".lance";
        case TRANSACTIONS -> "_transactions/" + n + "-" + id + ".txn";
        case INVERTED_VERSIONS -> "_versions/" + Long.toUnsignedString(~(long) n) + ".manifest";
        case PLAIN_VERSIONS -> "_versions/" + n + ".manifest";
        case DELETIONS -> "_deletions/" + n / 7 + "-" + n + "-" + random.nextInt(999) + ".arrow";
        case INDEXES -> "_indices/" + UUID.nameUUIDFromBytes(bytesOf(n / 3)) + "/part_" + n % 3;
        case WHOLE_TABLE ->
            List.of(TRANSACTIONS, INVERTED_VERSIONS, DATA_FILES, DATA_FILES)
                .get(n % 4)
                .make(random, n / 4);
        case ODD -> {
          List<String> parts = List.of("0", "1", "7", "a", "b", "/", ".", "-", " ", "é", "￡", "😀");
          StringBuilder name = new StringBuilder();
          random
              .ints(1 + random.nextInt(6), 0, parts.size())
              .forEach(i -> name.append(parts.get(i)));
          yield name.toString();
        }
      };
    }

    List<String> make(int count, long seed) {
      Random random = new Random(seed);
      return IntStream.range(0, count).mapToObj(n -> make(random, n)).toList();
    }

    private static byte[] bytesOf(int n) {
      return new byte[] {(byte) (n >> 16), (byte) (n >> 8), (byte) n};
    }
  }

  /** As Java sorts, as a store with real directories does, and as no store does. */
  private static final List<Comparator<String>> ORDERS =
      List.of(
          Comparator.naturalOrder(),
          Comparator.comparing(key -> key.replace('/', '\0')),
          Comparator.comparing(key -> key.replace('1', '\1')));

  /** What a store makes of a start key: it heeds it, ignores it, shows nothing or overshoots. */
  private static final List<BiFunction<NavigableSet<String>, String, String>> STARTS =
      List.of(
          NavigableSet::higher,
          NavigableSet::ceiling,
          (keys, near) -> keys.first(),
          (keys, near) -> null,
          (keys, near) -> keys.higher(near + "5"));

  private static final class PagedStore extends MemoryStore {
    final NavigableSet<String> keys;
    final AtomicInteger requests = new AtomicInteger();
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    BiFunction<NavigableSet<String>, String, String> start = NavigableSet::higher;
    IntUnaryOperator sizeOfPage = page -> 100;
    IntConsumer beforeRequest = request -> {};

    PagedStore(List<String> names, Comparator<String> order) {
      super(new FakeBucket());
      keys = new ConcurrentSkipListSet<>(order);
      keys.addAll(names);
    }

    PagedStore(List<String> names) {
      this(names, Comparator.naturalOrder());
    }

    @Override
    public Pages pages(String directory, String near) {
      return new Pages() {
        String from = near == null ? "" : start.apply(keys, near);
        int number;

        @Override
        public Page next() {
          beforeRequest.accept(requests.incrementAndGet());
          threads.add(Thread.currentThread());
          if (from == null) {
            return new Page(List.of(), true);
          }
          int size = sizeOfPage.applyAsInt(number++);
          List<StoredObject> page = new ArrayList<>();
          for (String key : keys.tailSet(from, true)) {
            if (page.size() == size) {
              from = key;
              return new Page(page, false);
            }
            page.add(new StoredObject(key, key.length(), null, "e"));
          }
          return new Page(page, true);
        }
      };
    }

    List<String> listIn(Environment environment) {
      return ParallelListing.of(this, "", environment).stream().map(StoredObject::key).toList();
    }
  }

  @ParameterizedTest
  @EnumSource
  void itIsTheStoresOwnListingWhateverItsOrderAndWhereverItStarts(Names names) {
    for (int seed = 0; seed < ORDERS.size() * STARTS.size(); seed++) {
      Random random = new Random(seed);
      PagedStore store =
          new PagedStore(
              names.make(300 + random.nextInt(1500), seed), ORDERS.get(seed % ORDERS.size()));
      store.start = STARTS.get(seed % STARTS.size());
      int[] sizes = random.ints(7, 0, 16).toArray();
      store.sizeOfPage = page -> sizes[page % sizes.length];

      assertThat(store.listIn(MANY.limitedTo(2 + random.nextInt(15))))
          .as("seed %d", seed)
          .isEqualTo(List.copyOf(store.keys));
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatStaysIsListedOnceWhileOthersComeAndGo(Names names) {
    List<String> all = names.make(4000, 1).stream().distinct().toList();
    List<List<String>> thirds =
        IntStream.range(0, 3)
            .mapToObj(
                third ->
                    IntStream.range(0, all.size())
                        .filter(i -> i % 3 == third)
                        .mapToObj(all::get)
                        .toList())
            .toList();
    PagedStore store = new PagedStore(thirds.get(0));
    store.sizeOfPage = page -> 10;
    store.beforeRequest =
        request -> {
          if (request % 25 == 1) {
            store.keys.addAll(thirds.get(1 + request % 2));
            thirds.get(2 - request % 2).forEach(store.keys::remove);
          }
        };

    List<String> listed = store.listIn(MANY);

    assertThat(listed).isSorted().doesNotHaveDuplicates();
    assertThat(listed.stream().filter(Set.copyOf(thirds.get(0))::contains))
        .hasSameSizeAs(thirds.get(0));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ODD")
  void lancesNamesAreListedInPiecesForAFewMoreRequests(Names names) {
    PagedStore store = new PagedStore(names.make(40_000, 1));
    store.sizeOfPage = page -> 40;

    assertThat(store.listIn(MANY)).hasSameSizeAs(store.keys);

    assertThat(store.requests).as("for 1,000 pages").hasValueBetween(1010, 1150);
  }

  @Test
  void aShortListingCostsNoRequestMore() {
    PagedStore store = new PagedStore(Names.DATA_FILES.make(1600, 1));

    assertThat(store.listIn(MANY)).hasSize(1600);
    assertThat(store.requests).hasValue(16);
  }

  @Test
  void withoutParallelismItIsOneListingOnTheCallersThread() {
    PagedStore store = new PagedStore(Names.DATA_FILES.make(5000, 1));

    assertThat(store.listIn(MANY.limitedTo(1))).hasSize(5000);
    assertThat(store.requests).hasValue(50);
    assertThat(store.threads).containsExactly(Thread.currentThread());
  }

  @Test
  void anyRequestThatFailsFailsTheListing() {
    List<String> names = Names.UUIDS.make(500, 1);
    PagedStore sound = new PagedStore(names);
    sound.sizeOfPage = page -> 10;
    sound.listIn(MANY);
    assertThat(sound.requests).hasValueGreaterThan(50);

    for (int request = 1; request <= sound.requests.get(); request++) {
      int failing = request;
      PagedStore store = new PagedStore(names);
      store.sizeOfPage = sound.sizeOfPage;
      store.beforeRequest =
          number -> {
            if (number == failing) {
              throw new StoreException(StoreException.Kind.FAILED, "Injected", null);
            }
          };

      assertThatThrownBy(() -> store.listIn(MANY)).hasMessage("Injected");
    }
  }
}

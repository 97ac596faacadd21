package dev.squire.e2e.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.TestStore;
import dev.squire.store.KeyRange;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import dev.squire.store.TableUri;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What every store must do: each method of {@link ObjectStore}, and on top of them a lease, a
 * compaction and a cleanup of a table that real Lance writes and reads. A store has one subclass.
 */
public abstract class StoreContract {
  static final byte[] DIGITS = "0123456789".getBytes(UTF_8);
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int CLIENTS = 8;

  protected Place place;
  protected ObjectStore store;

  protected abstract TestStore testStore();

  /** The release that writes and reads the tables. */
  protected Lance lance() {
    return Lance.NEWEST;
  }

  @BeforeEach
  protected void openStore() {
    place = testStore().newPlace();
    store = place.open();
    store.createRoot();
  }

  @AfterEach
  protected void closeStore() {
    store.close();
  }

  @Test
  protected void readsRangesAndTellsAbsenceFromEmptiness() {
    store.put("a/digits", DIGITS);
    store.put("a/empty", new byte[0]);

    assertThat(store.read("a/digits", 2, 3).orElseThrow()).asString(UTF_8).isEqualTo("234");
    assertThat(store.read("a/digits", 8, 100).orElseThrow()).asString(UTF_8).isEqualTo("89");
    assertThat(store.read("a/digits", 10, 1).orElseThrow()).isEmpty();
    assertThat(store.read("a/empty", 0, 100).orElseThrow()).isEmpty();
    assertThat(store.read("a/absent", 0, 100)).isEmpty();
    assertThat(store.stat("a/absent")).isEmpty();
    assertThat(store.list("b/")).isEmpty();
    assertThat(keysOf(store.list("a/"))).containsExactlyInAnyOrder("a/digits", "a/empty");
  }

  @Test
  protected void anEtagIsTheSameInAListingAndChangesWithTheContent() {
    store.put("a/x", DIGITS);
    StoredObject first = store.stat("a/x").orElseThrow();
    assertThat(first.size()).isEqualTo(DIGITS.length);
    assertThat(store.list("a/")).extracting(StoredObject::etag).containsExactly(first.etag());

    store.put("a/x", new byte[] {1});

    assertThat(store.stat("a/x").orElseThrow().etag()).isNotEqualTo(first.etag());
    assertThat(store.read("a/x", 0, 100).orElseThrow()).containsExactly(1);
  }

  @Test
  protected void keepsOddNamesAsTheyAre() {
    List<String> keys =
        List.of("a b", "a+b", "a%20b", "a%2Fb", "a?b#c", "a&<\"'>", "a=b;c,d", "é/表", "A b", "$~*");
    keys.forEach(key -> assertThat(store.create(key, key.getBytes(UTF_8))).as(key).isTrue());

    assertThat(keysOf(store.list(""))).containsExactlyInAnyOrderElementsOf(keys);
    assertThat(store.directories("")).containsExactly("é/");
    for (String key : keys) {
      assertThat(store.stat(key).orElseThrow().key()).isEqualTo(key);
      assertThat(store.read(key, 0, 100).orElseThrow()).asString(UTF_8).isEqualTo(key);
    }

    store.delete(keys.subList(1, keys.size()));
    assertThat(place.objects()).containsOnlyKeys("a b");
  }

  @Test
  protected void seesNothingOfATableWhoseNameStartsWithItsOwn() {
    try (ObjectStore neighbour = place.sibling("t.lance2").open()) {
      neighbour.createRoot();
      neighbour.put("data/theirs", DIGITS);
    }
    List.of("data/x", "data/below/y", "data-2/z", "top").forEach(key -> store.put(key, DIGITS));

    assertThat(keysOf(store.list(""))).hasSize(4).doesNotContain("data/theirs");
    assertThat(keysOf(store.list("data/"))).containsExactlyInAnyOrder("data/x", "data/below/y");
    assertThat(store.directories("")).containsExactlyInAnyOrder("data/", "data-2/");
    assertThat(store.directories("data/")).containsExactly("data/below/");
  }

  @Test
  protected void listsPastOnePageAndDeletesInBulk() {
    List<String> keys =
        IntStream.range(0, 1005).mapToObj(i -> "d/a+b %2F é&<" + i).sorted().toList();
    inParallel(keys, key -> store.create(key, DIGITS));

    assertThat(keysOf(store.list(""))).containsExactlyInAnyOrderElementsOf(keys);
    assertThat(store.someKeys("d/", 3)).hasSize(3).isSubsetOf(keys);
    Map<String, Long> sizes = new HashMap<>();
    store.forEachSize((key, size) -> sizes.merge(key, size, Long::sum));
    assertThat(sizes).isEqualTo(place.objects());

    ObjectStore.Page first = store.page("d/", null);
    ObjectStore.Page rest = store.page("d/", keys.get(999));
    assertThat(keysOf(first.objects())).containsAll(keys.subList(0, 1000));
    assertThat(first.complete()).isEqualTo(first.objects().size() == keys.size());
    assertThat(keysOf(rest.objects()))
        .containsExactlyInAnyOrderElementsOf(keys.subList(1000, 1005));
    assertThat(rest.complete()).isTrue();
    for (int expected : List.of(0, 1000)) {
      assertThat(keysOf(store.list(new KeyRange(keys.get(2), keys.get(1003), expected))))
          .containsExactlyInAnyOrderElementsOf(keys.subList(2, 1004));
    }
    List<StoredObject> fromNear = new ArrayList<>();
    store.pages("d/", keys.get(2)).forEach(fromNear::add);
    assertThat(keysOf(fromNear)).doesNotHaveDuplicates().containsAll(keys.subList(3, 1005));
    assertThat(store.statAll(List.of(keys.get(7), keys.get(9), keys.get(8) + "-absent")))
        .containsExactlyInAnyOrderElementsOf(
            fromNear.stream()
                .filter(object -> List.of(keys.get(7), keys.get(9)).contains(object.key()))
                .toList());

    store.delete(keys.subList(0, ObjectStore.MAX_DELETE_BATCH));
    store.delete(keys.subList(999, 1004)); // The first of these has already gone.
    assertThat(place.objects()).containsOnlyKeys(keys.get(1004));
  }

  @Test
  protected void onlyOneOfManyCreatesWins() {
    List<Integer> writers = IntStream.range(0, CLIENTS).boxed().toList();

    List<Boolean> won =
        inParallel(writers, i -> store.create("x/once", new byte[] {i.byteValue()}));

    assertThat(won).containsOnlyOnce(true);
    assertThat(store.read("x/once", 0, 1).orElseThrow()).containsExactly(won.indexOf(true));
    store.delete(List.of("x/once"));
    assertThat(store.create("x/once", DIGITS)).isTrue();
  }

  @Test
  protected void copiesFromItselfAndFromAnotherKindOfStore() {
    String key = "data/a b+%25é.lance";
    try (ObjectStore disk = Place.onDisk().open()) {
      disk.createRoot();
      disk.put(key, DIGITS);
      store.copy(disk, disk.stat(key).orElseThrow(), key);
    }
    StoredObject listed = store.stat(key).orElseThrow();
    store.copy(store, listed, "copy");
    assertThat(store.read("copy", 0, 100).orElseThrow()).isEqualTo(DIGITS);

    store.delete(List.of(key));
    assertThatThrownBy(() -> store.copy(store, listed, "late")).isInstanceOf(StoreException.class);
    assertThat(place.objects()).containsOnlyKeys("copy");
  }

  @Test
  protected void leavesNothingOfWhatItDeletesAndPrunesNothingElse() {
    List.of("gone/x", "kept/y").forEach(key -> store.put(key, DIGITS));
    store.delete(List.of("gone/x"));

    store.prune("gone/");
    store.prune("kept/");

    assertThat(keysOf(store.list(""))).containsExactly("kept/y");
    assertThat(store.listNoncurrent()).isEmpty();
  }

  /** The stores of tests share this machine's clock, and some tell only whole seconds. */
  @Test
  protected void tellsTheTime() {
    Instant before = Instant.now().minusSeconds(2);
    store.put("a/x", DIGITS);
    List<Instant> times =
        List.of(
            store.stat("a/x").orElseThrow().modified(),
            store.list("a/").get(0).modified(),
            store.estimateTime("a/"));
    Instant after = Instant.now().plusSeconds(1);

    assertThat(times).allSatisfy(time -> assertThat(time).isBetween(before, after));
  }

  @Test
  protected void aMissingBucketIsAnErrorAndNotAnEmptyOne() {
    String bucket = TableUri.parse(place.uri()).bucket();
    assumeTrue(!bucket.isEmpty(), "A disk has no buckets.");
    String uri = place.uri().replace("//" + bucket, "//absent");

    try (ObjectStore absent = new Place(uri, testStore()).open()) {
      List<Runnable> requests =
          List.of(
              () -> absent.list(""),
              () -> absent.page("", null),
              () -> absent.directories(""),
              () -> absent.someKeys("a/", 1),
              () -> absent.listNoncurrent());
      for (Runnable request : requests) {
        assertThatThrownBy(request::run)
            .isInstanceOf(StoreException.class)
            .hasMessageContaining("absent");
      }
    }
  }

  @Test
  @Tag("slow")
  protected void theDoctorFindsNoFaultAndLeavesNothing() {
    lance().create(place, 5);
    Map<String, Long> before = place.objects();

    assertThat(Squire.run("doctor", place).succeeded().out())
        .containsPattern("create-race +passed")
        .containsPattern("nothing-left +passed");
    assertThat(place.objects()).isEqualTo(before);
  }

  @Test
  @Tag("slow")
  protected void aLeaseHoldsItsVersionThroughACleanup() {
    LanceData table = threeVersionsThatShareNoFile();
    List<String> leased = table.atVersion(1).read();

    try (Child reader =
        Squire.start(
            Map.of(),
            "hold",
            place,
            "--version=1",
            "--",
            "sh",
            "-c",
            "echo held; exec sleep 600")) {
      awaitOutput(reader, Child::out, "held");
      Squire.cleanupNow(place).succeeded();
      assertThat(place.versions()).containsExactly(1L, 3L);
      assertThat(table.atVersion(1).read()).isEqualTo(leased);

      reader.signal("TERM");
      reader.await(PATIENCE);
    }

    assertThatACleanupLeavesOnlyTheHead(table);
  }

  @Test
  @Tag("slow")
  protected void aChurnedTableIsCompactedAndGivesTheSameAnswers() {
    LanceData table = lance().create(place, 300).append(300, 100).appendOneByOne(400, 3);
    table.delete("id >= 150 AND id < 180").update(20, 10).index("BTREE");
    List<String> rows = table.read();
    List<String> answers = table.query();

    Ended compaction = Squire.run("compact", place, "-o", "json").succeeded();
    Squire.cleanupNow(place).succeeded();

    assertThat(compaction.number("fragmentsRemoved")).isEqualTo(6);
    assertThat(keysIn("data/")).hasSize(1);
    assertThat(table.read()).isEqualTo(rows);
    assertThat(table.query()).isEqualTo(answers);
    assertThat(table.append(500, 1).read()).hasSize(rows.size() + 1);
  }

  @Test
  @Tag("slow")
  protected void aCleanupKilledBetweenManifestsAndFilesIsFinishedByTheNext() {
    LanceData table = threeVersionsThatShareNoFile();

    try (Child cleanup = startCleanup(Map.of(), "1m")) {
      awaitOutput(cleanup, Child::err, "waiting");
    }

    assertThat(place.versions()).containsExactly(3L);
    assertThat(keysIn("data/")).hasSize(3);
    assertThatACleanupLeavesOnlyTheHead(table);
  }

  /** It is killed at the first request that finds a manifest gone, which the store never gets. */
  @Test
  @Tag("slow")
  protected void aCleanupKilledAsItDeletesManifestsIsFinishedByTheNext() {
    assumeTrue(testStore().server().isPresent(), "No proxy can stand before a disk.");
    LanceData table = threeVersionsThatShareNoFile();
    int manifests = keysIn("_versions/").size();
    CompletableFuture<Child> cleanup = new CompletableFuture<>();

    try (FaultProxy proxy =
        new FaultProxy(
            testStore(),
            request -> {
              if (keysIn("_versions/").size() == manifests) {
                return null;
              }
              cleanup.join().kill();
              return FaultProxy.Answer.error(500, "Killed");
            })) {
      cleanup.complete(startCleanup(proxy.variables(), "0s"));
      cleanup.join().await(PATIENCE).exited(128 + 9);
      proxy.awaitQuiet();
    }

    assertThat(keysIn("_squire/notices/")).isNotEmpty();
    assertThat(keysIn("data/")).hasSize(3);
    assertThat(Core.verify(place).problems()).isEmpty();
    assertThatACleanupLeavesOnlyTheHead(table);
  }

  private LanceData threeVersionsThatShareNoFile() {
    return lance().create(place, 5).overwrite(5, 5).overwrite(10, 7);
  }

  private Child startCleanup(Map<String, String> variables, String settle) {
    return Squire.start(
        variables, "cleanup", place, "--keep-within=0s", "--settle", settle, "--allow-unsafe");
  }

  private void assertThatACleanupLeavesOnlyTheHead(LanceData table) {
    Squire.cleanupNow(place).succeeded();

    assertThat(place.versions()).containsExactly(3L);
    assertThat(keysIn("data/")).hasSize(1);
    assertThat(place.objects().keySet()).noneMatch(key -> key.matches(".*(pin|sweeps/).*"));
    assertThat(table.read()).hasSize(7);
  }

  private List<String> keysIn(String directory) {
    return place.objects().keySet().stream().filter(key -> key.startsWith(directory)).toList();
  }

  private static List<String> keysOf(List<StoredObject> objects) {
    return objects.stream().map(StoredObject::key).toList();
  }

  private static void awaitOutput(Child child, Function<Child, String> output, String text) {
    await()
        .atMost(PATIENCE)
        .until(() -> output.apply(child).contains(text) || !child.process().isAlive());
    assertThat(child.process().isAlive()).as(child.err()).isTrue();
  }

  private static <T, R> List<R> inParallel(List<T> inputs, Function<T, R> request) {
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    try {
      List<CompletableFuture<R>> answers = new ArrayList<>();
      for (T input : inputs) {
        answers.add(CompletableFuture.supplyAsync(() -> request.apply(input), threads));
      }
      return answers.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdownNow();
    }
  }
}

package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.e2e.support.LanceData;
import dev.squire.ledger.Ledger;
import dev.squire.pin.Pin;
import dev.squire.store.ObjectStore;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/** The counts that let one operator hold a fleet. {@link FleetBenchmark} has the times. */
@OnSharedCluster
@Tag("slow")
class FleetIT {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  private final Cluster cluster = ControlPlane.shared().cluster();
  private final TestNamespace namespace = cluster.newNamespace();
  private final LanceData data = Tables.withVersions(3);
  private final RecordingProxy proxy = new RecordingProxy();

  @BeforeEach
  void adoptTheTableThroughTheProxy() {
    namespace.secret(proxy.variables());
    namespace.maintainedTable(data.place(), "cleanup: {schedule: '@yearly'}");
  }

  @AfterEach
  void deleteWhileTheStoreAnswers() {
    cluster.client().resources(ReaderLease.class).inNamespace(namespace.name()).delete();
    proxy.resume();
    namespace.resource(LanceTable.class, "t").delete();
    namespace.awaitGone(LanceTable.class, "t");
    proxy.close();
  }

  @ConcurrentTest
  void anUnchangedTableCostsTwoListingsAnIntervalAndNoWriteHoweverManyLeasesItHas() {
    IntStream.rangeClosed(1, 3).forEach(n -> namespace.lease("reader-" + n, "version: " + n));
    awaitIdle(3);
    String before = namespace.get(LanceTable.class, "t").getMetadata().getResourceVersion();

    assertOnlyTheTableIsWatchedDuring(
        () -> {
          int seen = proxy.requests().size();
          eventually().until(() -> proxy.requests().size() >= seen + 10);
        });

    assertThat(namespace.get(LanceTable.class, "t").getMetadata().getResourceVersion())
        .isEqualTo(before);
  }

  @ConcurrentTest
  void aRenewalCostsNoStorageRequestAndAFractionOfAWrite() {
    namespace.lease("reader", "");
    awaitIdle(1);
    List<ReaderLease> written = new CopyOnWriteArrayList<>();

    try (SharedIndexInformer<ReaderLease> watch = onStatusWrites("reader", written)) {
      assertOnlyTheTableIsWatchedDuring(
          () -> {
            written.clear();
            for (int i = 0; i < 50; i++) {
              namespace.renew("reader", Instant.now());
              awaitOnWatch(watch, namespace.get(ReaderLease.class, "reader"));
            }
            awaitHandshake("reader");
          });
    }

    // The first, every fifth and the last make 11. A busy machine may add a pause or two.
    assertThat(written).hasSizeBetween(1, 15);
  }

  @ConcurrentTest
  void whileTheStatusLagsAPodCanJoinAndAMoveIsNotReadyBeforeItsGrant() {
    namespace.lease("reader", "version: 1");
    IntStream.range(0, 3).forEach(unused -> namespace.renew("reader", Instant.now()));
    namespace.pod("joins", "lease/reader", "");
    eventually()
        .until(
            () ->
                namespace
                    .get(Pod.class, "joins")
                    .getMetadata()
                    .getAnnotations()
                    .containsKey("granted.squire.dev/t"));
    IntStream.range(0, 3).forEach(unused -> namespace.renew("reader", Instant.now()));

    proxy.hang();
    namespace.edit(ReaderLease.class, "reader", "version: 2");
    assertThat(
            namespace
                .kubectl("wait", "--for=condition=Ready", "rlease/reader", "--timeout=2s")
                .err())
        .contains("timed out");

    proxy.resume();
    awaitHandshake("reader");
    assertThat(Tables.pinned(data)).contains(2L);
  }

  @ConcurrentTest
  void aBucketThatHangsDelaysNoLeaseOnAnotherTable() {
    TestNamespace other = Tables.namespaceWith(cluster, Tables.withVersions(1));
    proxy.hang();
    IntStream.range(0, 100)
        .forEach(n -> namespace.create(ReaderLease.class, "stuck-" + n, "tableRef: {name: t}"));

    other.lease("reader", "");

    // Had it queued behind them for one of 32 threads, more would have run into their timeouts.
    assertThat(namespace.list(ReaderLease.class))
        .filteredOn(lease -> !lease.getStatus().conditions().isEmpty())
        .hasSizeLessThan(100 - 32);
  }

  @ConcurrentTest
  void theListingsShowThatAPinHasBecomeVoid() {
    namespace.lease("reader", "");
    awaitIdle(1);

    try (ObjectStore store = data.place().open()) {
      store.put(
          Ledger.IDENTITY, "{\"format\": 1, \"table\": \"0123456789abcdef\"}".getBytes(UTF_8));
    }

    eventually()
        .untilAsserted(
            () ->
                assertThat(Tables.pins(data))
                    .singleElement()
                    .extracting(Pin::tableId)
                    .isEqualTo("0123456789abcdef"));
  }

  /** The operator's watch gets it at the same time, and so sees the renewals one by one. */
  private static void awaitOnWatch(SharedIndexInformer<ReaderLease> watch, ReaderLease renewed) {
    long generation = renewed.getMetadata().getGeneration();
    eventually()
        .pollInterval(Duration.ofMillis(10))
        .until(
            () ->
                watch.getStore().list().stream()
                    .anyMatch(seen -> seen.getMetadata().getGeneration() >= generation));
  }

  private void awaitHandshake(String lease) {
    namespace
        .kubectl("wait", "--for=condition=Ready", "rlease/" + lease, "--timeout=2m")
        .succeeded();
  }

  /** Waits until the operator has seen the leases' pins once, and has found nothing new since. */
  private void awaitIdle(long leases) {
    eventually()
        .until(
            () -> namespace.get(LanceTable.class, "t").getStatus(),
            status -> status.activeLeases() == leases && status.usage() != null);
    int start = proxy.requests().size();
    eventually()
        .until(
            proxy::requests,
            all ->
                all.size() >= start + 4
                    && all.subList(all.size() - 4, all.size()).stream()
                        .allMatch(FleetIT::isListing));
  }

  /** Tried again, since a lease rightly reads its own pin when a stall has delayed a look. */
  private void assertOnlyTheTableIsWatchedDuring(Runnable activity) {
    eventually().untilAsserted(() -> assertOnlyListingsDuring(activity));
  }

  private void assertOnlyListingsDuring(Runnable activity) {
    long start = System.nanoTime();
    int seen = proxy.requests().size();
    activity.run();
    List<String> all = proxy.requests();
    // A look may be under way at either end.
    int looks = (int) ((System.nanoTime() - start) / INTERVAL.toNanos()) + 2;
    assertThat(all.subList(seen, all.size()))
        .allMatch(FleetIT::isListing)
        .hasSizeLessThanOrEqualTo(2 * looks);
  }

  private static boolean isListing(String request) {
    return request.contains("list-type=2");
  }

  private SharedIndexInformer<ReaderLease> onStatusWrites(String name, List<ReaderLease> written) {
    return namespace
        .resource(ReaderLease.class, name)
        .inform(
            new ResourceEventHandler<>() {
              @Override
              public void onAdd(ReaderLease lease) {}

              @Override
              public void onUpdate(ReaderLease before, ReaderLease now) {
                if (!before.getStatus().equals(now.getStatus())) {
                  written.add(now);
                }
              }

              @Override
              public void onDelete(ReaderLease lease, boolean unseen) {}
            });
  }
}

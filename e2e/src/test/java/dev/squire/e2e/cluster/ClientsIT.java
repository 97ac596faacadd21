package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.squire.Environment;
import dev.squire.api.ConditionReason;
import dev.squire.api.ReaderLease;
import dev.squire.api.ReaderLeaseSpec.Retain;
import dev.squire.client.Lease;
import dev.squire.client.LeaseException;
import dev.squire.client.LeaseLostException;
import dev.squire.client.LeaseRequest;
import dev.squire.e2e.cluster.ApiProxy.Fault;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.lance.Table;
import dev.squire.pin.Pin;
import dev.squire.pin.Pins;
import dev.squire.store.ObjectStore;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestMethodOrder;

/** Both lease clients. They share a class so that their waits overlap, and the longest go first. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@OnSharedCluster
@Tag("slow")
class ClientsIT {
  private final Cluster cluster = ControlPlane.shared().cluster();

  @Order(1)
  @ConcurrentTest
  void pythonReads() {
    Pytest.pass(cluster, "test_reading.py", "test_protection_state.py", "test_table_names.py");
  }

  @Order(1)
  @ConcurrentTest
  void pythonMeetsOutages() {
    Pytest.pass(cluster, "test_outages.py");
  }

  @Order(1)
  @ConcurrentTest
  void pythonHasWorkers() {
    Pytest.pass(cluster, "test_processes.py");
  }

  @ConcurrentTest
  void aCleanupSparesTheVersionWhileItIsReadAndTakesItAfter() throws Exception {
    LanceData data = Tables.withVersions(3);
    List<String> rows = data.atVersion(2).read();
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    Lease held = request(namespace).version(2).acquire();
    try (held) {
      namespace.run("Cleanup");
      assertThat(data.place().versions()).containsExactly(2L, 3L);
      assertThat(Lance.V13.at(new Place(held.uri())).atVersion(held.version()).read())
          .isEqualTo(rows);
    }

    assertFails(held::check, "Released", "released");
    assertThat(namespace.list(ReaderLease.class)).isEmpty();
    eventually().until(() -> Tables.pinned(data).isEmpty());
    namespace.run("Cleanup");
    assertThat(data.place().versions()).containsExactly(3L);
  }

  @ConcurrentTest
  void aMoveTakesAnyVersionAndOneThatFailsChangesNothing() throws Exception {
    LanceData data = Tables.withVersions(2).tag("prod").overwrite(0, 3);
    Instant then = Instant.now();
    data.overwrite(0, 4).branch("dev").overwrite(0, 5);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    try (Lease held = request(namespace).tag("prod").andLater().acquire()) {
      assertThat(held.version()).isEqualTo(2);
      held.moveToTime(then);
      assertThat(held.version()).isEqualTo(3);
      held.moveToHead();
      assertFails(() -> held.moveToVersion(99), "VersionGone", "99");

      held.check();
      assertThat(held.version()).isEqualTo(data.version());
      eventually().until(() -> Tables.pinned(data).equals(List.of(held.version())));
      assertThat(namespace.list(ReaderLease.class))
          .singleElement()
          .returns(held.name(), lease -> lease.getMetadata().getName())
          .returns(Retain.VERSION_AND_LATER, lease -> lease.getSpec().retain());
    }
    try (Lease held = request(namespace).branch("dev").acquire()) {
      assertThat(held.version()).isEqualTo(data.onBranch("dev").version());
      assertThat(Tables.pins(data)).anyMatch(pin -> pin.version().branch().equals("dev"));
    }
  }

  @ConcurrentTest
  void aRefusalSaysWhyAndLeavesNothing() throws Exception {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(1));
    Config config = Config.fromKubeconfig(cluster.kubeconfig().toFile());
    config.setNamespace(namespace.name());
    config.setImpersonateUsername("reader");

    try (KubernetesClient reader = new KubernetesClientBuilder().withConfig(config).build()) {
      assertFails(Lease.on(reader, "t")::acquire, "AccessDenied", "squire-lease-holder");
      namespace
          .kubectl("create", "role", "r", "--resource=rlease", "--verb=create,get,patch,delete")
          .succeeded();
      namespace.kubectl("create", "rolebinding", "r", "--role=r", "--user=reader").succeeded();
      eventually()
          .until(
              () ->
                  namespace.kubectl("auth", "can-i", "get", "rlease", "--as=reader").exitCode()
                      == 0);

      Lease.on(reader, namespace.name() + "/t").acquire().close();
      assertFails(Lease.on(reader, "typo")::acquire, "TableNotReady", "no LanceTable typo");
      assertFails(Lease.on(reader, "t").version(0)::acquire, "Rejected", "spec.version");
      assertThatIllegalArgumentException().isThrownBy(() -> Lease.on(reader, "s3://lake/t.lance"));
      assertThatIllegalArgumentException().isThrownBy(() -> request(namespace).version(1).tag("x"));
    }
    assertThat(namespace.list(ReaderLease.class)).isEmpty();
  }

  @ConcurrentTest
  void neitherAMoveNorClosingHidesALoss() throws Exception {
    LanceData data = Tables.withVersions(2);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);

    try (Lease held = request(namespace).version(1).acquire()) {
      namespace.resource(ReaderLease.class, held.name()).delete();
      assertFails(held::moveToHead, "Revoked", "deleted");
      assertThat(held.version()).isEqualTo(1);
      assertThat(namespace.list(ReaderLease.class)).isEmpty();
    }

    Lease unchecked = request(namespace).acquire();
    Supplier<Optional<String>> pin =
        () -> namespace.get(ReaderLease.class, unchecked.name()).getStatus().pin();
    String first = pin.get().orElseThrow();
    try (ObjectStore store = data.place().open()) {
      new Pins(new Table(store, Environment.system())).release(Pin.fromKey(first).orElseThrow());
    }
    eventually().until(() -> pin.get().filter(key -> !key.equals(first)).isPresent());
    assertThatExceptionOfType(LeaseLostException.class).isThrownBy(unchecked::close);
  }

  @ConcurrentTest
  void aLostAnswerAndAShortOutageDoNoHarm() throws Exception {
    LanceData data = Tables.withVersions(1);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    Queue<Fault> faults =
        new ConcurrentLinkedQueue<>(List.of(Fault.QUOTA_RACE, Fault.LOSE_ANSWER, Fault.FAIL));

    try (ApiProxy proxy = new ApiProxy(cluster, namespace)) {
      proxy.inject(method -> faults.isEmpty() ? Fault.NONE : faults.remove());
      try (Lease held = Lease.on(proxy.client(), "t").duration(Duration.ofSeconds(20)).acquire()) {
        var pins = Tables.pins(data);
        assertThat(namespace.list(ReaderLease.class)).hasSize(1);
        faults.addAll(List.of(Fault.FAIL, Fault.LOSE_ANSWER, Fault.FAIL));

        Instant firstExpiry = renewTime(namespace, held).plusSeconds(20);
        eventually()
            .until(() -> faults.isEmpty() && renewTime(namespace, held).isAfter(firstExpiry));

        held.check();
        assertThat(Tables.pins(data)).hasSize(1).isEqualTo(pins);
      }
    }
  }

  @Order(2)
  @ConcurrentTest
  void theWarningComesBeforeTheLapseAndARegrantDoesNotTakeItBack() throws Exception {
    LanceData data = Tables.withVersions(1);
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    BlockingQueue<String> warnings = new LinkedBlockingQueue<>();
    CompletableFuture<Fault> hanging = new CompletableFuture<>();

    try (ApiProxy proxy = new ApiProxy(cluster, namespace);
        Lease held =
            Lease.on(proxy.client(), "t")
                .duration(Duration.ofSeconds(20))
                .onLost(loss -> warnings.add(loss.reason() + " with " + Tables.pinned(data)))
                .acquire()) {
      proxy.inject(method -> hanging.join());
      assertThat(warnings.poll(Cluster.TIMEOUT.toSeconds(), SECONDS))
          .isEqualTo("NotRenewed with [1]");
      namespace.await(ReaderLease.class, held.name(), ConditionReason.EXPIRED);

      hanging.complete(Fault.NONE);
      namespace.await(ReaderLease.class, held.name(), ConditionReason.GRANTED);

      assertFails(held::check, "NotRenewed", "Stop reading version 1");
    }
    assertThat(warnings).isEmpty();
  }

  @ConcurrentTest
  void aTimeoutAndAnInterruptLeaveNothing() throws Exception {
    TestNamespace namespace = cluster.newNamespace();
    try (ApiProxy proxy = new ApiProxy(cluster, namespace)) {
      proxy.inject(method -> method.equals("POST") ? Fault.LOSE_ANSWER : Fault.NONE);
      assertFails(
          Lease.on(proxy.client(), "t").timeout(Duration.ofSeconds(1))::acquire,
          "TimedOut",
          "unavailable");
      assertThat(namespace.list(ReaderLease.class)).isEmpty();

      FutureTask<Lease> waiting = new FutureTask<>(Lease.on(proxy.client(), "t")::acquire);
      Thread thread = new Thread(waiting);
      thread.start();
      eventually().until(() -> !namespace.list(ReaderLease.class).isEmpty());
      // A create that is still on its way could land after the delete.
      AtomicBoolean turnedDown = new AtomicBoolean();
      proxy.inject(
          method -> {
            turnedDown.set(true);
            return method.equals("POST") ? Fault.FAIL : Fault.NONE;
          });
      eventually().untilTrue(turnedDown);
      thread.interrupt();

      assertThat(waiting)
          .failsWithin(Cluster.TIMEOUT)
          .withThrowableThat()
          .withCauseInstanceOf(InterruptedException.class);
      assertThat(namespace.list(ReaderLease.class)).isEmpty();
    }
  }

  @ConcurrentTest
  void aFinishedLeaseIsDeletedOnlyWhenItsSpecSaysSo() {
    TestNamespace namespace = Tables.namespaceWith(cluster, Tables.withVersions(1));
    String brief = "tableRef: {name: t}, leaseDurationSeconds: 1, ttlSecondsAfterFinished: ";
    namespace.lease("live", "ttlSecondsAfterFinished: 0");
    namespace.create(ReaderLease.class, "later", brief + 3600);
    namespace.create(ReaderLease.class, "soon", brief + 2);

    assertThatException()
        .isThrownBy(
            () -> namespace.edit(ReaderLease.class, "live", "expiresAt: '2999-01-01T00:00:00Z'"))
        .withMessageContaining("never deleted for you");

    namespace.awaitGone(ReaderLease.class, "soon");

    namespace.await(ReaderLease.class, "later", ConditionReason.EXPIRED);
    namespace.await(ReaderLease.class, "live", ConditionReason.GRANTED);
  }

  private static Instant renewTime(TestNamespace namespace, Lease held) {
    return Instant.parse(namespace.get(ReaderLease.class, held.name()).getSpec().renewTime());
  }

  private LeaseRequest request(TestNamespace namespace) {
    return Lease.on(cluster.client(), "t").namespace(namespace.name());
  }

  private static void assertFails(ThrowingCallable action, String reason, String words) {
    assertThatExceptionOfType(LeaseException.class)
        .isThrownBy(action)
        .withMessageContaining(words)
        .extracting(LeaseException::reason)
        .isEqualTo(reason);
  }
}

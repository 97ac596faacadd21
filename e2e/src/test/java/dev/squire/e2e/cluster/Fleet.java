package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;

import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.api.Status;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.TestJson;
import dev.squire.store.ObjectStore;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * Copies of one real table, and leases on them that renew. Every tenth table is in a bucket that
 * can be made to hang. It sends plain JSON, to leave the processors to what is measured.
 */
final class Fleet implements AutoCloseable {
  static final Duration RENEWAL = Duration.ofSeconds(30);

  private static final String HANGING_BUCKET = "hanging";
  private static final int CREATORS = 6;

  final TestNamespace namespace;
  final RecordingProxy hangingBucket = new RecordingProxy();
  private final Cluster cluster;
  private final int tables;

  /** A client has only so many streams, and a busy API server answers late. */
  private final Semaphore renewalsInFlight = new Semaphore(32);

  private final AtomicLong renewals = new AtomicLong();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  Fleet(Cluster cluster, int tables) {
    this.cluster = cluster;
    this.tables = tables;
    this.namespace = cluster.newNamespace();
    namespace.secret(Minio.get().variables());
    namespace.create(
        "{apiVersion: v1, kind: Secret, metadata: {name: hanging}, stringData: %s}"
            .formatted(TestJson.write(hangingBucket.variables())));
    namespace.create(RetentionPolicy.class, "p", "cleanup: {schedule: '@yearly'}");
    namespace.create(RetentionPolicy.class, "now", "cleanup: {" + TestNamespace.CLEANUP_NOW + "}");
  }

  void addTables() {
    Place original = Tables.withVersions(2).place();
    Map<String, byte[]> files = new HashMap<>();
    try (ObjectStore store = original.open()) {
      original
          .objects()
          .forEach(
              (key, size) -> files.put(key, store.read(key, 0, size.intValue()).orElseThrow()));
    }
    Minio.get().client().createBucket(request -> request.bucket(HANGING_BUCKET));
    each(tables, table -> addTable(table, files));
    awaitReady(LanceTable.class, "t" + (tables - 1), tables);
    eventually()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofSeconds(5))
        .until(
            () ->
                namespace.list(LanceTable.class).stream()
                    .allMatch(table -> table.getStatus().usage() != null));
  }

  /** Each Secret is named for its bucket. */
  private void addTable(int table, Map<String, byte[]> files) {
    String bucket = table % 10 == 0 ? HANGING_BUCKET : Minio.BUCKET;
    String path = "fleet/t" + table + ".lance";
    files.forEach(
        (key, bytes) ->
            Minio.get()
                .client()
                .putObject(
                    request -> request.bucket(bucket).key(path + "/" + key),
                    RequestBody.fromBytes(bytes)));
    create(
            "LanceTable",
            "t" + table,
            "fleet",
            """
            "uri": "s3://%s/%s", "policyRef": {"name": "p"}, "storage": {"secretRef": {"name": "%1$s"}}"""
                .formatted(bucket, path))
        .join();
  }

  /** They last an hour, until {@link #keepRenewing} shortens them. */
  void addLeases(int count, IntFunction<String> on) {
    each(
        count,
        lease ->
            create(
                    "ReaderLease",
                    "l" + lease,
                    "fleet",
                    on.apply(lease % tables) + ", \"leaseDurationSeconds\": 3600")
                .join());
    awaitReady(ReaderLease.class, "l" + (count - 1), count);
  }

  /** Renewals are spread evenly over a third of the duration. */
  @SuppressWarnings("FutureReturnValueIgnored") // Renewals that fail are missing from the count.
  void keepRenewing(int count, int seconds) {
    AtomicLong turn = new AtomicLong();
    timer.scheduleAtFixedRate(
        () -> renew(turn.getAndIncrement() % count, seconds),
        0,
        Duration.ofSeconds(seconds).dividedBy(3).toNanos() / count,
        TimeUnit.NANOSECONDS);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void renew(long lease, int seconds) {
    renewalsInFlight.acquireUninterruptibly();
    send(
            "PATCH",
            path("ReaderLease") + "/l" + lease,
            """
        {"spec": {"renewTime": "%s", "leaseDurationSeconds": %d}}"""
                .formatted(Instant.now(), seconds))
        .whenComplete((done, failure) -> renewalsInFlight.release())
        .thenRun(renewals::incrementAndGet);
  }

  long renewals() {
    return renewals.get();
  }

  /** A list of them all is dear, so it waits for the last one first. */
  private <R extends CustomResource<?, ? extends Status>> void awaitReady(
      Class<R> kind, String last, int count) {
    eventually()
        .atMost(Duration.ofMinutes(10))
        .until(() -> namespace.get(kind, last).getStatus().holds(Condition.READY));
    eventually().pollInterval(Duration.ofSeconds(3)).until(() -> ready(kind) == count);
  }

  <R extends CustomResource<?, ? extends Status>> long ready(Class<R> kind) {
    var ofFleet =
        cluster.client().resources(kind).inNamespace(namespace.name()).withLabel("role", "fleet");
    long ready = 0;
    String next = null;
    // In pages, since a busy API server does not send ten thousand within the client's timeout.
    do {
      var page = ofFleet.list(new ListOptionsBuilder().withLimit(500L).withContinue(next).build());
      ready += page.getItems().stream().filter(r -> r.getStatus().holds(Condition.READY)).count();
      next = page.getMetadata().getContinue();
    } while (next != null && !next.isEmpty());
    return ready;
  }

  /** Has a table's old version removed, once a worker is free. */
  void cleanUp(int table) {
    namespace.edit(LanceTable.class, "t" + table, "policyRef: {name: now}");
    create("MaintenanceRun", "run-" + table, "fleet", on(table) + ", \"operation\": \"Cleanup\"")
        .join();
  }

  /** Pods as a Deployment would make them, without the annotation. */
  void addPods(int count) {
    each(
        count,
        pod ->
            send(
                    "POST",
                    "api/v1/namespaces/" + namespace.name() + "/pods",
                    """
                    {"apiVersion": "v1", "kind": "Pod",
                     "metadata": {"name": "web-7d9c5b6f4d-%d", "labels": {"app": "web", "pod-template-hash": "7d9c5b6f4d"},
                       "annotations": {"prometheus.io/scrape": "true", "prometheus.io/port": "9090"}},
                     "spec": {"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
                       "containers": [{"name": "web", "image": "example.com/web:1.0", "ports": [{"containerPort": 8080}],
                         "env": [{"name": "MODE", "value": "production"}, {"name": "LOG_LEVEL", "value": "info"}],
                         "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
                         "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
                         "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}}
                    """
                        .formatted(pod))
                .join());
  }

  /** Goes round the tables in the bucket that never hangs. */
  int steadyTable(int turn) {
    return (turn / 9 * 10 + turn % 9 + 1) % tables;
  }

  int hangingTable(int turn) {
    return turn * 10 % tables;
  }

  static String on(int table) {
    return "\"tableRef\": {\"name\": \"t" + table + "\"}";
  }

  CompletableFuture<Void> create(String kind, String name, String role, String spec) {
    return send(
        "POST",
        path(kind),
        """
        {"apiVersion": "squire.dev/v1alpha1", "kind": "%s",
         "metadata": {"name": "%s", "labels": {"role": "%s"}}, "spec": {%s}}"""
            .formatted(kind, name, role, spec));
  }

  CompletableFuture<Void> delete(String kind, String name) {
    return send("DELETE", path(kind) + "/" + name, "{}");
  }

  private String path(String kind) {
    return "apis/squire.dev/v1alpha1/namespaces/%s/%ss"
        .formatted(namespace.name(), kind.toLowerCase(Locale.ROOT));
  }

  private CompletableFuture<Void> send(String method, String path, String json) {
    HttpClient http = cluster.client().getHttpClient();
    String type = method.equals("PATCH") ? "application/merge-patch+json" : "application/json";
    return http.sendAsync(
            http.newHttpRequestBuilder()
                .uri(URLUtils.join(cluster.client().getMasterUrl().toString(), path))
                .method(method, type, json)
                .build(),
            String.class)
        .thenAccept(Fleet::requireSuccess);
  }

  private static void requireSuccess(HttpResponse<String> response) {
    if (!response.isSuccessful()) {
      throw new AssertionError(response.body());
    }
  }

  private static void each(int count, IntConsumer action) {
    CompletableFuture.allOf(
            IntStream.range(0, CREATORS)
                .mapToObj(
                    first ->
                        CompletableFuture.runAsync(
                            () ->
                                IntStream.iterate(first, i -> i < count, i -> i + CREATORS)
                                    .forEach(action),
                            task -> new Thread(task).start()))
                .toArray(CompletableFuture[]::new))
        .join();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    hangingBucket.close();
  }
}

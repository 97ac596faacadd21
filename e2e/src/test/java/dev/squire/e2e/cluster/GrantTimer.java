package dev.squire.e2e.cluster;

import dev.squire.Time;
import dev.squire.api.Condition;
import dev.squire.api.ReaderLease;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** Times new leases as their holder would: from sending one to seeing it Ready on a watch. */
final class GrantTimer implements AutoCloseable {
  private static final double MEDIAN_TARGET_MILLIS = 250;
  private static final double PERCENTILE_TARGET_MILLIS = 1000;
  private static final Duration GAP =
      Duration.ofSeconds(1).dividedBy(Integer.getInteger("pace", 2));

  private final Fleet fleet;
  private final IntFunction<String> on;
  private final AtomicInteger count = new AtomicInteger();
  private final Map<String, CompletableFuture<Long>> readyNanos = new ConcurrentHashMap<>();
  private final SharedIndexInformer<ReaderLease> watch;

  /**
   * @param on gives the tableRef for a table
   */
  GrantTimer(Cluster cluster, Fleet fleet, IntFunction<String> on) {
    this.on = on;
    this.fleet = fleet;
    this.watch =
        cluster
            .client()
            .resources(ReaderLease.class)
            .inNamespace(fleet.namespace.name())
            .withLabel("role", "probe")
            .inform(
                new ResourceEventHandler<>() {
                  @Override
                  public void onAdd(ReaderLease lease) {
                    onUpdate(lease, lease);
                  }

                  @Override
                  public void onUpdate(ReaderLease before, ReaderLease now) {
                    if (now.getStatus().holds(Condition.READY)) {
                      readyNanos.get(now.getMetadata().getName()).complete(System.nanoTime());
                    }
                  }

                  @Override
                  public void onDelete(ReaderLease lease, boolean unseen) {}
                });
  }

  /** Leases a table's head, and deletes the lease once it is Ready. */
  CompletableFuture<Duration> one(int table) {
    String name = "probe-" + count.incrementAndGet();
    CompletableFuture<Long> ready = new CompletableFuture<>();
    readyNanos.put(name, ready);
    long start = System.nanoTime();
    return fleet
        .create("ReaderLease", name, "probe", on.apply(table))
        .thenCompose(created -> ready)
        .thenCompose(
            end ->
                fleet
                    .delete("ReaderLease", name)
                    .thenApply(deleted -> Duration.ofNanos(end - start)))
        .orTimeout(Cluster.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  /** Sends them at a fixed pace, so that a stall counts for every lease that it would delay. */
  String series(int length, IntUnaryOperator table) {
    List<CompletableFuture<Duration>> sent = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      sent.add(one(table.applyAsInt(i)));
      Time.SYSTEM.sleep(GAP);
    }
    List<Long> inOrder = sent.stream().map(probe -> probe.join().toMillis()).toList();
    long[] millis = inOrder.stream().mapToLong(Long::longValue).sorted().toArray();
    long median = millis[(length - 1) / 2];
    long percentile = millis[(int) Math.ceil(length * 0.99) - 1];
    return "median %d ms (%.2f of the target), 99th percentile %d ms (%.2f of the target), longest %d ms of %d%n  In order: %s"
        .formatted(
            median,
            median / MEDIAN_TARGET_MILLIS,
            percentile,
            percentile / PERCENTILE_TARGET_MILLIS,
            millis[length - 1],
            length,
            inOrder);
  }

  @Override
  public void close() {
    watch.close();
  }
}

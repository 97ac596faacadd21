package dev.squire.operator.table;

import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.Operation;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.operator.kube.Caches;
import dev.squire.operator.kube.Names;
import dev.squire.operator.kube.TableRefs;
import dev.squire.operator.kube.Watch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.IndexerResourceCache;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cached resources around one LanceTable, and the watches that wake it when they change. */
record Relatives(LanceTable table, Context<LanceTable> context) {
  private static final String BY_TABLE = "table";
  private static final String BY_POLICY = "policy";

  static List<EventSource<?, LanceTable>> watch(
      Caches caches, EventSourceContext<LanceTable> context) {
    IndexerResourceCache<LanceTable> tables = context.getPrimaryCache();
    tables.addIndexer(Duplicates.BY_PLACE, Duplicates::keys);
    tables.addIndexer(
        BY_POLICY,
        table ->
            Stream.ofNullable(table.getSpec().policyRef())
                .map(ref -> Names.of(table.getMetadata().getNamespace(), ref.name()))
                .toList());

    var policies =
        caches
            .<RetentionPolicy, LanceTable>watch(RetentionPolicy.class)
            .waking(
                policy -> Watch.ids(tables.byIndex(BY_POLICY, Names.of(policy))),
                RetentionPolicy::getSpec);
    return List.of(
        policies,
        byTable(
            caches, ReaderLease.class, TableRefs::of, lease -> lease.getStatus().pin().isPresent()),
        byTable(
            caches,
            MaintenanceRun.class,
            TableRefs::of,
            run ->
                Arrays.asList(
                    run.getStatus().completionTime(),
                    run.getStatus().failure(),
                    run.getStatus().activeAttempt().isPresent())));
  }

  private static <R extends HasMetadata> EventSource<R, LanceTable> byTable(
      Caches caches, Class<R> kind, Function<R, ResourceID> tableOf, Function<R, ?> relevant) {
    return caches
        .<R, LanceTable>watch(kind)
        .indexed(BY_TABLE, resource -> List.of(tableOf.apply(resource).toString()))
        .waking(resource -> Set.of(tableOf.apply(resource)), relevant);
  }

  List<ReaderLease> leases() {
    return ofTable(ReaderLease.class);
  }

  long activeLeases() {
    return leases().stream().filter(lease -> lease.getStatus().pin().isPresent()).count();
  }

  List<MaintenanceRun> runs() {
    return ofTable(MaintenanceRun.class);
  }

  /** The operations that have a worker. */
  Set<Operation> running() {
    return runs().stream()
        .filter(run -> run.getStatus().activeAttempt().isPresent())
        .map(run -> run.getSpec().operation())
        .collect(Collectors.toSet());
  }

  /** When a run of one of these operations that had a worker last ended. */
  @Nullable Instant lastWorkerEnd(Predicate<Operation> operations) {
    return runs().stream()
        .filter(
            run -> operations.test(run.getSpec().operation()) && run.getStatus().attempt() != null)
        .flatMap(run -> Stream.ofNullable(run.getStatus().completionTime()))
        .max(Comparator.naturalOrder())
        .orElse(null);
  }

  Optional<RetentionPolicy> policy(String name) {
    return Watch.cache(context, RetentionPolicy.class)
        .get(new ResourceID(name, table.getMetadata().getNamespace()));
  }

  List<LanceTable> tablesAt(String place) {
    return context.getPrimaryCache().byIndex(Duplicates.BY_PLACE, place);
  }

  private <R extends HasMetadata> List<R> ofTable(Class<R> kind) {
    return Watch.cache(context, kind).byIndex(BY_TABLE, ResourceID.fromResource(table).toString());
  }
}

package dev.squire.operator.lease;

import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.TableRefs;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.table.state.TableStates;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** What a lease's table has to say about the lease. */
record LeasedTables(Watches watches, ApiServer api, TableStates states) {
  /** From the caches, which is enough to warn. */
  Optional<Duration> maxAge(ReaderLease lease) {
    return cached(lease).flatMap(table -> maxAge(table, watches.policiesBeside(table)));
  }

  /** From the API server, as it must be to end a lease. */
  Optional<Duration> rereadMaxAge(ReaderLease lease) {
    ResourceID id = TableRefs.of(lease);
    String namespace = id.getNamespace().orElseThrow();
    return api.get(LanceTable.class, namespace, id.getName())
        .flatMap(table -> maxAge(table, name -> api.get(RetentionPolicy.class, namespace, name)));
  }

  /** Empty if this process has not measured the table. */
  Optional<Long> pinnedBytes(ReaderLease lease) {
    return cached(lease)
        .flatMap(table -> states.find(table.getMetadata().getUid()))
        .flatMap(state -> state.usage().pinnedBytes(lease.getMetadata().getUid()));
  }

  private Optional<LanceTable> cached(ReaderLease lease) {
    return watches.of(LanceTable.class).get(TableRefs.of(lease));
  }

  private static Optional<Duration> maxAge(
      LanceTable table, Function<String, Optional<RetentionPolicy>> policies) {
    try {
      return Optional.ofNullable(table.getSpec().policyRef())
          .flatMap(ref -> policies.apply(ref.name()))
          // Checking a policy is dear, and each renewal comes here.
          .filter(policy -> policy.getSpec().leases() != null)
          .flatMap(policy -> Policy.of(policy).leaseMaxAge());
    } catch (Problem shownByTheTable) {
      return Optional.empty(); // A policy that is invalid ends no lease.
    }
  }
}

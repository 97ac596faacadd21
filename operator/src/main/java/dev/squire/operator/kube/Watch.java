package dev.squire.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.SecondaryToPrimaryMapper;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Builds the informers through which a reconciler sees other kinds than its own. */
public final class Watch {
  /** An informer starts from a list, of which it holds one page at a time. */
  public static final long PAGE_SIZE = 250;

  private Watch() {}

  /**
   * @param affected the primaries to reconcile when a resource comes, goes or changes
   * @param relevant the part of a resource whose change is worth that
   */
  public static <R extends HasMetadata> InformerEventSourceConfiguration.Builder<R> of(
      Class<R> kind,
      Class<? extends HasMetadata> primary,
      SecondaryToPrimaryMapper<R> affected,
      Function<R, ?> relevant) {
    return InformerEventSourceConfiguration.from(kind, primary)
        .withNamespacesInheritedFromController()
        .withInformerListLimit(PAGE_SIZE)
        .withSecondaryToPrimaryMapper(affected)
        // Reconcilers look secondaries up by name or index, so the SDK need not keep its own index.
        .withPrimaryToSecondaryMapper(unused -> Set.of())
        .withOnUpdateFilter(
            (now, before) -> !Objects.equals(relevant.apply(now), relevant.apply(before)));
  }

  /** An informer that wakes nothing, for a reconciler that polls. */
  public static <R extends HasMetadata, P extends HasMetadata> EventSource<R, P> cacheOnly(
      Class<R> kind, Class<P> primary, EventSourceContext<P> context) {
    return new InformerEventSource<>(
        of(kind, primary, unused -> Set.of(), unused -> kind).build(), context);
  }

  public static Set<ResourceID> ids(Collection<? extends HasMetadata> resources) {
    return resources.stream().map(ResourceID::fromResource).collect(Collectors.toSet());
  }

  /** The informer for a kind, which the reconciler must have registered. */
  public static <R extends HasMetadata, P extends HasMetadata> InformerEventSource<R, P> cache(
      Context<P> context, Class<R> kind) {
    return (InformerEventSource<R, P>) context.eventSourceRetriever().getEventSourceFor(kind);
  }
}

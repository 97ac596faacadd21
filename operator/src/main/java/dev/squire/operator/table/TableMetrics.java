package dev.squire.operator.table;

import dev.squire.api.Condition;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.Operation;
import dev.squire.operator.kube.Names;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Exports each table's status as gauges, and removes them with the table. */
@Singleton
final class TableMetrics {
  private record Series(AtomicReference<LanceTableStatus> status, List<Meter> meters) {}

  private final MeterRegistry registry;
  private final Map<String, Series> byName = new HashMap<>();

  TableMetrics(MeterRegistry registry) {
    this.registry = registry;
  }

  synchronized void publish(LanceTable table) {
    byName
        .computeIfAbsent(Names.of(table), name -> register(table))
        .status()
        .set(table.getStatus());
  }

  synchronized void remove(LanceTable table) {
    Series series = byName.remove(Names.of(table));
    if (series != null) {
      series.meters().forEach(registry::remove);
    }
  }

  private Series register(LanceTable table) {
    Series series = new Series(new AtomicReference<>(table.getStatus()), new ArrayList<>());
    Tags tags =
        Tags.of(
            "namespace",
            table.getMetadata().getNamespace(),
            "table",
            table.getMetadata().getName());
    add(
        series,
        "squire.table.ready",
        tags,
        "1 if the LanceTable is Ready",
        status -> status.holds(Condition.READY) ? 1L : 0L);
    add(
        series,
        "squire.table.versions",
        tags,
        "Versions on the main branch",
        LanceTableStatus::versionCount);
    add(
        series,
        "squire.table.fragments",
        tags,
        "Fragments in the head",
        LanceTableStatus::fragmentCount);
    add(
        series,
        "squire.table.leases",
        tags,
        "Leases that hold a version",
        LanceTableStatus::activeLeases);
    for (Operation operation : Operation.values()) {
      add(
          series,
          "squire.table.last.success.timestamp.seconds",
          tags.and("operation", operation.label()),
          "When a run that was not dry last succeeded",
          status ->
              Optional.ofNullable(status.of(operation).lastSuccessTime())
                  .map(Instant::getEpochSecond)
                  .orElse(null));
    }
    return series;
  }

  private void add(
      Series series,
      String name,
      Tags tags,
      String help,
      Function<LanceTableStatus, @Nullable Long> value) {
    series
        .meters()
        .add(
            Gauge.builder(name, () -> value.apply(series.status().get()))
                .tags(tags)
                .description(help)
                .register(registry));
  }
}

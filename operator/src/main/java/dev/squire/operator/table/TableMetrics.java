package dev.squire.operator.table;

import static java.util.Objects.requireNonNull;

import dev.squire.api.Condition;
import dev.squire.api.CursorStatus;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.operator.kube.Names;
import dev.squire.time.Time;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Exports each table's status as gauges, and removes them with the table. */
@Singleton
final class TableMetrics {
  private record Key(String name, String help, Tags tags) {}

  /** A gauge, and what it reads when it is scraped. */
  private record Series(Meter meter, AtomicReference<Supplier<@Nullable Long>> value) {}

  private final MeterRegistry registry;
  private final Time time;
  private final Map<String, Map<Key, Series>> byTable = new HashMap<>();

  TableMetrics(MeterRegistry registry, Time time) {
    this.registry = registry;
    this.time = time;
  }

  synchronized void publish(LanceTable table) {
    Map<Key, Supplier<@Nullable Long>> wanted = values(table);
    Map<Key, Series> present = byTable.computeIfAbsent(Names.of(table), name -> new HashMap<>());
    for (Key key : List.copyOf(present.keySet())) {
      if (!wanted.containsKey(key)) {
        registry.remove(requireNonNull(present.remove(key)).meter());
      }
    }
    wanted.forEach((key, value) -> present.computeIfAbsent(key, this::register).value().set(value));
  }

  synchronized void remove(LanceTable table) {
    Map<Key, Series> present = byTable.remove(Names.of(table));
    if (present != null) {
      present.values().forEach(series -> registry.remove(series.meter()));
    }
  }

  private Map<Key, Supplier<@Nullable Long>> values(LanceTable table) {
    LanceTableStatus status = table.getStatus();
    Tags tags =
        Tags.of(
            "namespace",
            table.getMetadata().getNamespace(),
            "table",
            table.getMetadata().getName());
    Map<Key, Supplier<@Nullable Long>> values = new HashMap<>();
    values.put(
        new Key("ready", "1 if the LanceTable is Ready", tags),
        () -> status.holds(Condition.READY) ? 1L : 0L);
    values.put(new Key("versions", "Versions on the main branch", tags), status::versionCount);
    values.put(new Key("fragments", "Fragments in the head", tags), status::fragmentCount);
    values.put(new Key("leases", "Leases that hold a version", tags), status::activeLeases);
    for (Operation operation : Operation.values()) {
      Instant success = status.of(operation).lastSuccessTime();
      if (!status.of(operation).equals(OperationStatus.NONE)) {
        values.put(
            new Key(
                "last.success.timestamp.seconds",
                "When a run that was not dry last succeeded",
                tags.and("operation", operation.label())),
            () -> success == null ? null : success.getEpochSecond());
      }
    }
    for (CursorStatus cursor : status.cursors()) {
      Tags ofCursor = tags.and("cursor", cursor.key());
      Instant since = cursor.behindSince();
      values.put(
          new Key("cursor.lag.versions", "Versions between a cursor and the head", ofCursor),
          cursor::lagVersions);
      values.put(
          new Key("cursor.lag.seconds", "How long ago a cursor's version was superseded", ofCursor),
          () -> since == null ? 0 : Math.max(0, Duration.between(since, time.now()).toSeconds()));
    }
    return values;
  }

  private Series register(Key key) {
    AtomicReference<Supplier<@Nullable Long>> value = new AtomicReference<>(() -> null);
    Gauge gauge =
        Gauge.builder("squire.table." + key.name(), () -> requireNonNull(value.get()).get())
            .tags(key.tags())
            .description(key.help())
            .register(registry);
    return new Series(gauge, value);
  }
}

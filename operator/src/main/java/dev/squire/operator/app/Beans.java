package dev.squire.operator.app;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.squire.Environment;
import dev.squire.Time;
import dev.squire.operator.config.Settings;
import dev.squire.operator.database.DatabaseReconciler;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.ShallowCloning;
import dev.squire.operator.metrics.TableCollector;
import dev.squire.operator.storage.BucketBudgets;
import dev.squire.operator.storage.Tenancy;
import dev.squire.operator.table.state.TableStates;
import dev.squire.operator.worker.Workers;
import dev.squire.operator.worker.job.JobFactory;
import dev.squire.operator.worker.job.JobWorkers;
import dev.squire.operator.worker.process.ProcessWorkers;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.javaoperatorsdk.operator.api.monitoring.Metrics;
import io.javaoperatorsdk.operator.monitoring.micrometer.MicrometerMetricsV2;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapper;
import io.quarkus.kubernetes.client.KubernetesClientObjectMapperCustomizer;
import io.quarkus.kubernetes.client.KubernetesResources;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.Stream;

/** Makes the beans that depend on settings or on the outside world. */
final class Beans {
  @Produces
  @Singleton
  Environment environment() {
    return Environment.system();
  }

  @Produces
  @Singleton
  Time time(Environment environment) {
    return environment.time();
  }

  @Produces
  @Singleton
  ApiServer apiServer(KubernetesClient client, Settings settings) {
    return new ApiServer(client, settings.namespaces().orElse(List.of()));
  }

  @Produces
  @Singleton
  Tenancy tenancy(Settings settings) {
    return Tenancy.of(
        settings.fileRoots().orElse(List.of()),
        settings.allowedEndpoints().orElse(List.of()),
        settings.identityGrants().orElse(List.of()),
        System.getenv());
  }

  @Produces
  @Singleton
  BucketBudgets bucketBudgets(Settings settings, Time time) {
    return new BucketBudgets(settings.maxRequestsPerSecond(), time);
  }

  @Produces
  @Singleton
  Workers workers(Settings settings, KubernetesClient client, ApiServer api, Time time) {
    boolean inCluster = System.getenv("KUBERNETES_SERVICE_HOST") != null;
    return switch (settings
        .executor()
        .orElse(inCluster ? Settings.Executor.JOB : Settings.Executor.PROCESS)) {
      case JOB ->
          new JobWorkers(
              api,
              new JobFactory(
                  settings.workerImage(),
                  settings.workerTemplate(),
                  settings.finishedWorkerTtl(),
                  client.getKubernetesSerialization()),
              time);
      case PROCESS -> new ProcessWorkers(settings.cli(), settings.workDir(), System.getenv());
    };
  }

  @Produces
  @Singleton
  Metrics reconcilerMetrics(MeterRegistry registry) {
    return MicrometerMetricsV2.newBuilder(registry).build();
  }

  @SuppressWarnings("deprecation") // It is the registry that Quarkus serves.
  void exportTables(
      @Observes StartupEvent event,
      PrometheusMeterRegistry registry,
      TableStates states,
      DatabaseReconciler databases,
      Time time) {
    new TableCollector(
            () -> states.all().flatMap(state -> Stream.ofNullable(state.series().get())),
            databases::series,
            time)
        .register(registry.getPrometheusRegistry());
  }

  /** As Quarkus makes it, but for the clones. */
  @Produces
  @Singleton
  @SuppressWarnings({"rawtypes", "unchecked"}) // Quarkus offers the classes so.
  KubernetesSerialization serialization(
      @KubernetesClientObjectMapper ObjectMapper mapper, @KubernetesResources Class[] kinds) {
    KubernetesSerialization serialization = new ShallowCloning(mapper);
    for (Class kind : kinds) {
      serialization.registerKubernetesResource(kind);
    }
    return serialization;
  }

  /** They are most of a cached resource's size. A write without them leaves them as they are. */
  @JsonIgnoreProperties("managedFields")
  private interface WithoutManagedFields {}

  /** During an upgrade the CRDs are newer than the operator, which must not stop its watches. */
  @Produces
  @Singleton
  KubernetesClientObjectMapperCustomizer decoding() {
    return mapper ->
        mapper
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .addMixIn(ObjectMeta.class, WithoutManagedFields.class);
  }
}

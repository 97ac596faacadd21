package dev.squire.e2e.cluster;

import static dev.squire.e2e.cluster.Cluster.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.e2e.compatibility.Surface;
import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.MarkedTable;
import dev.squire.e2e.support.MetadataWriter;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Tools;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/**
 * The metrics of a real operator, and the chart's alerts and dashboard under Prometheus's engine.
 */
@OnSharedCluster
@Tag("slow")
class MonitoringIT {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();
  private static final String CURSORS = "cursors: {prefix: cursor/, maxLag: 30d}";

  private final Cluster cluster = ControlPlane.shared().cluster();
  private final Path directory = Tools.scratch("prometheus");

  @ConcurrentTest
  void theAlertsFireWhenTheyShouldAndOnlyThen() throws IOException {
    writeRules("");
    Files.copy(
        Tools.ROOT.resolve("e2e/src/test/resources/alerts-test.yaml"),
        directory.resolve("test.yaml"));

    promtool("promtool check rules rules.yaml && promtool test rules test.yaml");
  }

  @ConcurrentTest
  void aRealScrapeFiresEveryAlertOnATableAndFillsEveryPanel() throws IOException {
    LanceData data = Tables.withVersions(3);
    new MetadataWriter(data.place()).set("cursor/feed", 3);
    TestNamespace held = Tables.namespaceWith(cluster, data);
    held.edit(RetentionPolicy.class, "p", CURSORS);
    held.lease("reader", "version: 1");
    long freed = held.run("Cleanup").getStatus().result().get("bytesRemoved").asLong();
    held.table("missing", data.place().sibling("missing"), "");
    held.await(LanceTable.class, "missing", ConditionReason.TABLE_NOT_FOUND);
    held.create(LanceDatabase.class, "denied", "uri: 's3://lake/denied'");
    held.await(LanceDatabase.class, "denied", ConditionReason.NOT_ALLOWED);

    eventually()
        .untilAsserted(
            () -> {
              MetricsScrape now = scrape();
              assertThat(now.of(held, "squire_table_freed_bytes_total"))
                  .isEqualTo((double) freed)
                  .isPositive();
              assertThat(now.of(held, "squire_table_bytes", "reclaimable")).isZero();
              assertThat(now.of(held, "squire_table_holder_age_seconds", "Cursor")).isPositive();
              assertThat(now.of(held, "squire_table_holder_age_seconds", "ReaderLease"))
                  .isPositive();
              assertThat(now.of(held, "squire_lease_age_seconds", "reader")).isPositive();
            });
    TestNamespace refused = aTableWhoseCleanupHasNeverSucceeded();
    blockAnErasure();
    assertEverythingWorksOn(scrape());
    new Surface().addMetrics(scrape().text()).assertKeepsLastRelease("metrics.txt");

    held.resource(ReaderLease.class, "reader").delete();
    refused.edit(LanceTable.class, "t", "suspend: true");
    eventually()
        .untilAsserted(
            () -> {
              MetricsScrape now = scrape();
              assertThat(now.of(held, "squire_lease_age_seconds")).isNull();
              assertThat(now.of(held, "squire_table_holder_bytes", "ReaderLease")).isNull();
              assertThat(now.of(refused, "squire_table_suspended")).isOne();
              assertThat(now.of(refused, "squire_table_overdue_seconds", "cleanup")).isZero();
            });
  }

  @ConcurrentTest
  void theServiceMonitorLeadsToTheOperatorsMetrics() {
    JsonNode pod = render("operator", "").get(0).at("/spec/template");
    List<JsonNode> both =
        render(
            "service-monitor",
            "monitoring.serviceMonitor.enabled=true,monitoring.labels.release=ours");
    JsonNode service = both.get(0);
    JsonNode monitor = both.get(1);

    assertThat(monitor.at("/metadata/labels/release").asText()).isEqualTo("ours");
    assertThat(monitor.at("/spec/selector/matchLabels"))
        .isNotEmpty()
        .isEqualTo(service.at("/metadata/labels"));
    assertThat(monitor.at("/spec/endpoints/0/port").asText())
        .isEqualTo(service.at("/spec/ports/0/name").textValue());
    assertThat(service.at("/spec/selector")).isNotEmpty().isEqualTo(pod.at("/metadata/labels"));
    assertThat(service.at("/spec/ports/0/targetPort").asText())
        .isEqualTo(pod.at("/spec/containers/0/ports/0/name").textValue());
    assertThat(ControlPlane.shared().operator().get(monitor.at("/spec/endpoints/0/path").asText()))
        .contains("\nsquire_leader 1");
  }

  private TestNamespace aTableWhoseCleanupHasNeverSucceeded() {
    LanceData data = Tables.withVersions(1);
    new MetadataWriter(data.place()).set("cursor/feed", "no version");
    TestNamespace namespace = Tables.namespaceWith(cluster, data);
    namespace.edit(RetentionPolicy.class, "p", CURSORS + ", cleanup: {schedule: '@yearly'}");
    namespace.await(LanceTable.class, "t", ConditionReason.INVALID_CURSOR);
    assertThat(scrape().of(namespace, "squire_table_overdue_seconds", "cleanup")).isZero();

    Schedules.rewind(namespace);

    eventually()
        .untilAsserted(
            () -> {
              MetricsScrape now = scrape();
              assertThat(now.of(namespace, "squire_table_consecutive_failures", "cleanup")).isOne();
              assertThat(now.of(namespace, "squire_table_overdue_seconds", "cleanup"))
                  .isBetween(1.0, 600.0);
              assertThat(namespace.get(LanceTable.class, "t").getStatus().usage())
                  .extracting(usage -> String.valueOf(usage.message()))
                  .asString()
                  .contains("would be refused", "cursor/feed");
            });
    return namespace;
  }

  private void blockAnErasure() {
    MarkedTable table = MarkedTable.small(Place.onDisk(), Map.of());
    TestNamespace namespace = Tables.namespaceWith(cluster, Lance.NEWEST.at(table.place()));
    namespace.edit(RetentionPolicy.class, "p", "erasure: {within: 30d}");
    namespace.await(LanceTable.class, "t", ConditionReason.ON_TIME);
    table.change("tag", "deleteFragment");
    namespace.start("Erasure");
    eventually()
        .untilAsserted(
            () -> {
              MetricsScrape now = scrape();
              assertThat(now.of(namespace, "squire_table_problem", "ErasureBlocked")).isOne();
              assertThat(now.of(namespace, "squire_table_erased_through_timestamp_seconds"))
                  .isPositive();
            });
  }

  private void assertEverythingWorksOn(MetricsScrape scrape) throws IOException {
    String rules =
        writeRules(
            ",monitoring.alerts.overdueHours=0,monitoring.alerts.failures=1,monitoring.alerts.heldGiB=0,monitoring.alerts.heldHours=0");
    String dashboard =
        render("dashboard", "monitoring.dashboard.enabled=true")
            .get(0)
            .at("/data/squire.json")
            .asText();
    Set<String> exported = metricNames(scrape.text());
    assertThat(metricNames(rules + dashboard)).isNotEmpty().isSubsetOf(exported);
    assertThat(metricNames(Files.readString(Tools.ROOT.resolve("docs/reference/metrics.md"))))
        .isEqualTo(exported);
    assertThat(scrape.text())
        .doesNotContainPattern("[{,](namespace|pod|job|instance|service|container|endpoint)=");

    List<String> queries = new ArrayList<>();
    for (String query : YAML.unmarshal(dashboard, JsonNode.class).findValuesAsText("expr")) {
      queries.add(
          query
              .replace("$__range", "15m")
              .replaceAll("\\$(namespace|table)", ".+")
              .replace(" or vector(0)", ""));
    }
    for (String alert : YAML.unmarshal(rules, JsonNode.class).findValuesAsText("alert")) {
      String firing = "ALERTS{alertname='%s', alertstate='firing'}".formatted(alert);
      queries.add(alert.equals("SquireOperatorDown") ? "absent(" + firing + ")" : firing);
    }
    Files.writeString(directory.resolve("scrape.txt"), scrape.text());
    Files.writeString(directory.resolve("test.yaml"), eachHasAResult(queries, scrape));
    promtool("promtool check metrics <scrape.txt && promtool test rules test.yaml");
  }

  /** A test for promtool, in which the same scrape comes back for 20 minutes. */
  private static String eachHasAResult(List<String> queries, MetricsScrape scrape) {
    List<Object> input = new ArrayList<>();
    scrape
        .series()
        .forEach(
            (series, value) ->
                input.add(
                    Map.of(
                        "series",
                        (series.contains("{") ? series : series + "{}")
                            .replace("}", "namespace=\"squire-system\"}"),
                        "values",
                        value.longValue() + "x20")));
    Stream<Object> expectations =
        queries.stream()
            .map(
                query ->
                    Map.of(
                        "expr",
                        "group(" + query + ")",
                        "eval_time",
                        "20m",
                        "exp_samples",
                        List.of(Map.of("labels", "{}", "value", 1))));
    return YAML.asJson(
        Map.of(
            "rule_files", List.of("rules.yaml"),
            "tests",
                List.of(
                    Map.of(
                        "interval",
                        "1m",
                        "input_series",
                        input,
                        "promql_expr_test",
                        expectations.toList()))));
  }

  private static Set<String> metricNames(String text) {
    return Pattern.compile("squire_[a-z_]+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(toSet());
  }

  private String writeRules(String moreValues) throws IOException {
    String rules =
        render("alerts", "monitoring.alerts.enabled=true" + moreValues)
            .get(0)
            .get("spec")
            .toString();
    Files.writeString(directory.resolve("rules.yaml"), rules);
    return rules;
  }

  private List<JsonNode> render(String template, String values) {
    String chart = Tools.ROOT.resolve("deploy/chart").toString();
    String documents =
        cluster
            .helm(
                "template",
                "squire",
                chart,
                "--namespace=squire-system",
                "--show-only=templates/" + template + ".yaml",
                "--set=" + values)
            .succeeded()
            .out();
    return Stream.of(documents.split("(?m)^---$"))
        .filter(document -> !document.isBlank())
        .map(document -> YAML.unmarshal(document, JsonNode.class))
        .toList();
  }

  private void promtool(String commands) {
    ProcessBuilder shell =
        new ProcessBuilder("/bin/sh", "-c", commands).directory(directory.toFile());
    shell.environment().put("PATH", Tools.prefix("monitoring").resolve("bin").toString());
    Child.start(shell).await(Cluster.TIMEOUT).succeeded();
  }

  private static MetricsScrape scrape() {
    return MetricsScrape.from(ControlPlane.shared().operator());
  }
}

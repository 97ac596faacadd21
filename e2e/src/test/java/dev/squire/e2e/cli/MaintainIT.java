package dev.squire.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.RateLimit;
import dev.squire.e2e.support.RestCatalog;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import dev.squire.store.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MaintainIT {
  private static final String CLEANUP =
      "cleanup: {keep: {within: 0s}, settle: 0s, allowUnsafe: true}";
  private static final String ALL = CLEANUP + ", indexing: {}, compaction: {schedule: '@yearly'}";

  private final Place first = Place.onDisk();
  private final Path database = first.path().getParent();

  @Test
  void aDatabaseIsCompactedIndexedAndCleanedInThatOrder() throws IOException {
    List<LanceData> tables = List.of(tenant(first), tenant(first.sibling("eu/Tenant_Acme.lance")));
    List<List<String>> rows = tables.stream().map(LanceData::read).toList();
    Map<String, Long> objects = first.objects();
    Path policy = policy(ALL);

    assertThat(Squire.run("maintain", database, "--policy", policy, "--dry-run").succeeded().out())
        .contains("eu/Tenant_Acme", "Dry run of 2 tables", "6 versions removed");
    assertThat(first.objects()).isEqualTo(objects);

    Ended ended =
        Squire.launch(Map.of(), "maintain", database + "/", "--policy", policy, "-o=json")
            .succeeded();

    assertThat(ended.objects("tables"))
        .hasSize(2)
        .allSatisfy(
            table ->
                assertThat(steps(table))
                    .containsExactly(
                        "compaction succeeded", "indexing succeeded", "cleanup succeeded"));
    assertThat(ended.json().at("/totals/rowsIndexed").asLong()).isEqualTo(20);
    assertThat(ended.err()).contains("(2 of 2)");
    assertThat(tables.stream().map(LanceData::read)).isEqualTo(rows);
    assertThat(first.versions()).hasSize(1);
  }

  @Test
  void oneBadTableFailsTheCommandAndNoOtherTable() throws IOException {
    Place damaged = Lance.V13.create(first.sibling("damaged.lance"), 5).append(5, 5).place();
    Files.writeString(Disk.manifest(damaged, 2), "damaged");
    Lance.V13.create(first, 5).append(5, 5);

    assertThat(Squire.run("maintain", database, "--policy", policy(CLEANUP)).exited(3).out())
        .contains(
            "damaged: cleanup refused (ManifestUnreadable)", "2 tables: 1 succeeded, 1 refused");
    assertThat(first.versions()).containsExactly(2L);
    assertThat(damaged.versions()).containsExactly(1L, 2L);
    assertThat(Squire.run("maintain", first, "--policy", policy(CLEANUP)).succeeded().out())
        .contains("1 table: 1 had nothing to do");
  }

  @Test
  void aPolicyThatIsSuspendedDryOrMisspeltRemovesNothing() throws IOException {
    Lance.V13.create(first, 5).append(5, 5);
    Map<String, Long> objects = first.objects();

    assertThat(
            Squire.run("maintain", first, "--policy", policy(CLEANUP + ", suspend: true"))
                .succeeded()
                .out())
        .contains("suspended");
    assertThat(
            Squire.run(
                    "maintain",
                    first,
                    "--policy",
                    policy(CLEANUP.replace("settle", "dryRun: true, settle")))
                .succeeded()
                .out())
        .contains("Would remove")
        .doesNotContain("In all");
    assertThat(
            Squire.run("maintain", first, "--policy", policy(CLEANUP + ", suspnd: true"))
                .exited(2)
                .err())
        .contains("spec.suspnd");
    assertThat(first.objects()).isEqualTo(objects);
  }

  @Test
  void globsChooseTheTables() throws IOException {
    List<Place> places =
        Stream.of("eu/a.lance", "eu/tmp_a.lance", "us/a.lance")
            .map(name -> Lance.V13.create(first.sibling(name), 5).append(5, 5).place())
            .toList();
    List<Object> maintain = List.of("maintain", database, "--policy", policy(CLEANUP));

    assertThat(Squire.run(maintain, "--include=a").exited(1).err()).contains("such as 'eu/a'");
    assertThat(Squire.run(maintain, "--exclude=[a").exited(2).err()).contains("'[a' is no glob");
    Squire.run(maintain, "--include=eu/*", "--exclude=**/tmp_*").succeeded();

    assertThat(places).map(place -> place.versions().size()).containsExactly(1, 2, 2);
  }

  @Test
  void aTableThatIsDroppedMeanwhileIsNoFailure() throws IOException {
    Place place = Lance.V13.create(Place.onMinio(), 5).append(5, 5).place();

    try (ObjectStore store = place.open();
        FaultProxy proxy =
            FaultProxy.beforeFirstWrite(
                "_squire/", () -> store.delete(List.copyOf(place.objects().keySet())))) {
      assertThat(
              Squire.run(proxy.variables(), "maintain", place, "--policy", policy(CLEANUP))
                  .succeeded()
                  .out())
          .contains("1 table: 1 dropped");
    }

    assertThat(place.objects()).isEmpty();
  }

  @Test
  void aCatalogsTablesAreMaintainedUnlessItManagesTheirCommits() throws IOException {
    try (RestCatalog catalog = new RestCatalog(database + "/plain", Map.of());
        RestCatalog managing = new RestCatalog(database + "/managed", RestCatalog.MANAGING)) {
      Place orders = catalog.write(3, "orders");
      Place ledger = managing.write(3, "ledger");
      catalog.include(managing, "ledger");
      Map<String, Long> objects = ledger.objects();

      Ended ended =
          Squire.launch(
                  Map.of("SQUIRE_CATALOG_TOKEN", RestCatalog.TOKEN + "\n"),
                  "maintain",
                  catalog.url() + "/",
                  "--policy",
                  policy(CLEANUP + ", compaction: {}"))
              .exited(3);

      assertThat(ended.out())
          .contains("ledger: cleanup refused (ExternalManifestStore)", "1 succeeded, 1 refused");
      assertThat(ended.out() + ended.err()).doesNotContain(RestCatalog.TOKEN);
      assertThat(ledger.objects()).isNotEmpty().isEqualTo(objects);
      assertThat(orders.objects().keySet()).filteredOn(key -> key.startsWith("data/")).hasSize(1);
      assertThat(catalog.ids("orders")).containsExactly(0, 1, 2);
      assertThat(Squire.run("maintain", catalog.url(), "--policy", policy(ALL)).exited(1).err())
          .contains("HTTP 401. Check the token");
    }
  }

  @Test
  void anEmptyDatabaseIsToldPlainly() throws IOException {
    assertThat(Squire.run("maintain", database, "--policy", policy(ALL)).exited(1).err())
        .contains("There is no Lance table at or under " + database);
  }

  @Test
  @Tag("slow")
  void aStoreThatThrottlesSeesFewRequestsTooMany() throws IOException {
    Place place = Place.onMinio();
    List<LanceData> tables =
        IntStream.range(0, 4)
            .mapToObj(n -> tenant(place.sibling("tenant" + n + ".lance")))
            .toList();
    RateLimit limit = new RateLimit(70);

    try (FaultProxy proxy = new FaultProxy(limit)) {
      Squire.run(proxy.variables(), "maintain", place.sibling(""), "--policy", policy(ALL))
          .succeeded();
    }

    assertThat(tables).allSatisfy(table -> assertThat(table.place().versions()).hasSize(1));
    // An engine that began before the first refusal retries at Lance's own pace. That costs up to
    // a dozen refusals once, which in so short a run would hide what the budget does.
    assertThat(limit.throttledOnceKnown()).isLessThan(limit.requests() / 100);
  }

  private static LanceData tenant(Place place) {
    return Lance.V13.create(place, 5).index("BTREE").append(5, 5).append(10, 5);
  }

  private static List<String> steps(JsonNode table) {
    return table
        .get("operations")
        .valueStream()
        .map(step -> step.get("operation").asText() + " " + step.get("state").asText())
        .toList();
  }

  private static Path policy(String spec) throws IOException {
    return Files.writeString(
        Tools.scratch("policy").resolve("policy.yaml"),
        "apiVersion: squire.dev/v1alpha1\nkind: RetentionPolicy\nspec: {%s}\n".formatted(spec));
  }
}

package dev.squire.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.Progress;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.cleanup.CleanupReport;
import dev.squire.cleanup.plan.RoutineLimits;
import dev.squire.e2e.support.Cloud;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.MetadataWriter;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Plugin;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import dev.squire.e2e.support.WithoutNetwork;
import dev.squire.retention.KeepPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every command, once in each cloud. The tests of each command use S3 and the disk. */
@WithoutNetwork
class CloudsIT {
  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "AWS")
  void theCommandsThatRewriteData(Cloud cloud) {
    Place place = cloud.store().newPlace();
    LanceData table = Lance.V13.at(place).create(20, Map.of("seen", true)).index("BTREE");
    table.ask("append", Map.of("from", 20, "count", 10, "seen", true));

    assertThat(json("index", place).number("rowsIndexed")).isEqualTo(10);
    json("expire-rows", place, "--column=seen", "--older-than=1d", "--filter=id < 2");
    List<String> rows = table.read();
    assertThat(rows).hasSize(28);
    assertThat(json("erase", place, Squire.AT_ONCE).json().get("complete").asBoolean()).isTrue();

    json("verify", place, "--indexes");
    assertThat(place.versions()).hasSize(1);
    assertThat(table.read()).isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "AWS")
  void theCommandsOfHistoryAndMetadata(Cloud cloud) {
    Place place = cloud.store().newPlace();
    LanceData table = Lance.V7.create(place, 5).append(5, 5);
    table.config(Map.of("lance.auto_cleanup.interval", "1000"));
    MetadataWriter writer = new MetadataWriter(place);
    writer.append(10, "owner", "search");

    assertThat(json("metadata", place).out()).contains("search");
    json("promote", place, "--stop");
    assertThat(writer.metadata()).containsEntry("owner", "search");
    json("disable-auto-cleanup", place);
    assertThat(writer.config()).doesNotContainKey("lance.auto_cleanup.interval");
    json("restore", place, "--version=2", "--expected-head=" + table.version());
    assertThat(table.read()).hasSize(10);

    List<Long> versions = place.versions();
    Squire.cleanupNow(place, "--undo-window=1d").succeeded();
    assertThat(json("versions", place).objects("waiting")).hasSize(versions.size() - 1);
    json("undo", place);
    assertThat(place.versions()).isEqualTo(versions);
    assertThat(table.atVersion(4).read()).hasSize(11);

    json("doctor", place);
    assertThat(json("inspect", place).json().get("uri").asText()).isEqualTo(place.uri());
    assertThat(json("files", place).objects("files")).hasSameSizeAs(place.objects().keySet());
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "AWS")
  void aBranchAndAShallowCloneKeepTheFilesThatTheyRead(Cloud cloud) {
    Place place = cloud.store().newPlace();
    LanceData table = Lance.NEWEST.create(place, 5);
    LanceData branch = table.branch("dev").append(5, 1);
    Place clone = place.sibling("clone.lance");
    table.overwrite(10, 3);
    json("clone", place, clone);
    table.overwrite(20, 1);

    Squire.cleanupNow(place).succeeded();

    assertThat(branch.read()).hasSize(6);
    assertThat(Lance.NEWEST.at(clone).read()).hasSize(3);
    json("verify", clone);
    String pin = json("pins", place).objects("pins").get(0).get("id").asText();
    json("pins", place, "--release", pin);
    Squire.cleanupNow(place).succeeded();
    assertThat(Squire.run("verify", clone).exited(1).out()).contains(place.uri());
  }

  /** It takes some files from the last full sweep's record, and asks the store for the rest. */
  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "AWS")
  void aRoutineRunLeavesNothingForAFullSweep(Cloud cloud) {
    Place place = cloud.store().newPlace();
    LanceData table = Lance.NEWEST.create(place, 5).overwrite(10, 5);
    assertThat(cleanUpAsIfLarge(place, 2).routine()).isFalse();
    List<String> rows = table.append(15, 5).delete("id = 10").compact().read();

    assertThat(cleanUpAsIfLarge(place, 1).routine()).isTrue();

    assertThat(place.versions()).hasSize(1);
    assertThat(table.read()).isEqualTo(rows);
    assertThat(Squire.cleanupNow(place, "--full-sweep", "--orphan-age=0s").number("filesRemoved"))
        .isZero();
  }

  private static CleanupReport cleanUpAsIfLarge(Place place, int keepLast) {
    CleanupPolicy policy =
        new CleanupPolicy(
            KeepPolicy.of(Duration.ZERO, keepLast),
            Duration.ofDays(7),
            Duration.ZERO,
            true,
            Set.of());
    return place.with(
        table -> new Cleanup(table, policy, new RoutineLimits(0, 100, 100), Progress.NONE).run());
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "AWS")
  void aDatabaseIsFoundAndMaintained(Cloud cloud) throws IOException {
    Place first = cloud.store().newPlace();
    Place second = first.sibling("eu/Tenant é.lance");
    Place database = first.sibling("");
    Lance.NEWEST.create(first, 5).append(5, 5);
    Lance.NEWEST.create(second, 5).append(5, 5);
    Path policy =
        Files.writeString(
            Tools.scratch("policy").resolve("policy.yaml"),
            """
            apiVersion: squire.dev/v1alpha1
            kind: RetentionPolicy
            metadata: {name: p}
            spec: {compaction: {}, cleanup: {keep: {within: 0s}, settle: 0s, allowUnsafe: true}}
            """);

    Ended adopted =
        Plugin.run(cloud.store().variables(), "adopt", database, "--secret=s", "-o=json");
    Ended maintained = json("maintain", database, "--policy", policy);

    assertThat(adopted.succeeded().objects("items"))
        .extracting(table -> table.at("/spec/uri").asText())
        .containsExactly(second.uri(), first.uri());
    assertThat(adopted.json().findValues("endpoint"))
        .extracting(JsonNode::asText)
        .hasSize(2)
        .allMatch(cloud.store().variables()::containsValue);
    assertThat(maintained.objects("tables")).hasSize(2);
    for (Place place : List.of(first, second)) {
      assertThat(place.objects().keySet()).filteredOn(key -> key.startsWith("data/")).hasSize(1);
      assertThat(Lance.NEWEST.at(place).read()).hasSize(10);
    }
  }

  @Test
  void onlyADeepCloneGoesFromOneCloudToAnother() {
    LanceData table = Lance.NEWEST.create(Cloud.AWS.store().newPlace(), 300).delete("id = 7");
    List<String> answers = table.index("BTREE").query();

    Place source = table.place();
    for (Cloud cloud : List.of(Cloud.GOOGLE, Cloud.AZURE, Cloud.AWS)) {
      Place copy = cloud.store().newPlace();
      assertThat(Squire.run("clone", source, copy).exited(2).err()).contains("Add --deep");
      json("clone", source, copy, "--deep");

      assertThat(Lance.NEWEST.at(copy).query()).isEqualTo(answers);
      assertThat(Core.verify(copy).isWhole()).isTrue();
      assertThat(source.pins()).isEmpty();
      source = copy;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCommandRunsOnTheImagesJavaAndLoadsTheSdkOfNoOtherCloud(Cloud cloud) throws IOException {
    Place place = Lance.NEWEST.create(cloud.store().newPlace(), 5).append(5, 5).place();
    Path log = Tools.scratch("jvm").resolve("squire");
    String options = Tools.onlyTheImagesModules() + " " + Cloud.logClassesTo(log);

    // A compaction asks every provider about its engine's environment.
    Squire.launch(Map.of("SQUIRE_JAVA_OPTS", options), "compact", place).succeeded();

    assertThat(Cloud.loadedBy(log)).containsExactly(cloud);
  }

  private static Ended json(String command, Place place, Object... more) {
    return Squire.run(command, place, List.of(more), "-o=json").succeeded();
  }
}

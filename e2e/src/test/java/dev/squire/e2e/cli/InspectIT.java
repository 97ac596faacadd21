package dev.squire.e2e.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import dev.squire.lance.VersionId;
import dev.squire.run.RunReport;
import dev.squire.run.RunReports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InspectIT {
  @Test
  void filesExplainsEveryByte() throws IOException {
    Place place = Place.onDisk();
    Lance.V13
        .create(place, 5)
        .tag("first")
        .overwrite(5, 5)
        .overwrite(10, 5)
        .overwrite(15, 5)
        .branch("dev")
        .append(20, 5);
    Core.pin(place, VersionId.onMain(2), false);
    Disk.plant(place, "data/in-flight.lance");
    Disk.plant(place, "notes.txt");

    JsonObject report =
        Squire.run("files", place, "--keep-within", "0s", "-o", "json").succeeded().json();

    List<JsonObject> files =
        report.getAsJsonArray("files").asList().stream().map(JsonElement::getAsJsonObject).toList();
    assertThat(
            files.stream()
                .collect(toMap(f -> f.get("path").getAsString(), f -> f.get("bytes").getAsLong())))
        .isEqualTo(place.objects());
    assertThat(report.get("totalBytes").getAsLong())
        .isEqualTo(place.objects().values().stream().mapToLong(n -> n).sum());
    assertThat(files)
        .filteredOn(file -> List.of("data", "unknown").contains(file.get("kind").getAsString()))
        .extracting(
            file ->
                file.get("state").getAsString()
                    + " "
                    + file.get("reasons")
                    + file.get("base").getAsString().replace("file://" + place, ""))
        .containsExactlyInAnyOrder(
            "retained [\"tag:first\"]",
            "pinned [\"pin:reader\"]",
            "garbage []",
            "head []",
            "head []/tree/dev",
            "too-young []",
            "unknown []");
  }

  @Test
  void verifyNamesWhatIsMissingAndTheLastWholeVersion() throws IOException {
    Place place =
        Lance.V13.create(Place.onDisk(), 5).append(5, 5).append(10, 5).append(15, 5).place();
    assertThat(Squire.run("verify", place).succeeded().out()).contains("Whole: 4 versions");
    String shortened = "data/" + Disk.readManifest(place, 3).getFragments(2).getFiles(0).getPath();
    String missing = "data/" + Disk.readManifest(place, 4).getFragments(3).getFiles(0).getPath();
    Disk.plant(place, shortened);
    Files.delete(place.path().resolve(missing));

    Ended verified = Squire.run("verify", place, "-o", "json").exited(1);

    assertThat(verified.number("lastWholeVersion")).isEqualTo(2);
    assertThat(verified.out()).contains(missing, "missing", shortened, "has 7 bytes instead of");
    assertThat(Squire.cleanupNow(place).exited(3).err()).contains(missing, "squire verify");
    assertThat(place.versions()).hasSize(4);
  }

  @Test
  void verifyFollowsAShallowCloneIntoItsSource() {
    Place source = Place.onDisk();
    Place clone = source.sibling("clone.lance");
    LanceData table = Lance.V13.create(source, 5).perform("clone", Map.of("target", clone.uri()));
    Squire.run("verify", clone).succeeded();
    assertThat(Squire.run("files", clone).succeeded().out())
        .containsPattern("data/\\w+.lance +data +\\S*" + source);

    table.overwrite(5, 5);
    Core.cleanup(source);

    assertThat(Squire.run("verify", clone).exited(1).out()).contains(source + "/data/", "missing");
  }

  @Test
  void aWorkerLeavesItsOutcomeInTheTableAndInAFile() throws IOException {
    Place place = Lance.V13.create(Place.onMinio(), 5).overwrite(5, 5).place();
    Path file = Tools.scratch("report").resolve("report");

    Squire.cleanupNow(place, "--run-id", "run-1", "--report-file", file).succeeded();

    RunReport stored = place.with(table -> new RunReports(table).read("run-1")).orElseThrow();
    assertThat(RunReport.fromJson(Files.readString(file))).contains(stored);
    assertThat(stored.state()).isEqualTo(RunReport.State.SUCCEEDED);
    assertThat(stored.result()).contains("\"versionsRemoved\":1");
  }
}

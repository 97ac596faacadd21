package dev.squire.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Disk;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerifyIT {
  @Test
  void verifyNamesWhatIsMissingAndTheLastWholeVersion() throws IOException {
    Place place =
        Lance.V13.create(Place.onDisk(), 5).append(5, 5).append(10, 5).append(15, 5).place();
    assertThat(Squire.run("verify", place).succeeded().out())
        .contains("readers need. Checked 4 versions");
    String shortened = "data/" + Disk.readManifest(place, 3).getFragments(2).getFiles(0).getPath();
    String missing = "data/" + Disk.readManifest(place, 4).getFragments(3).getFiles(0).getPath();
    Disk.plant(place, shortened);
    Files.delete(place.path().resolve(missing));

    Ended verified = Squire.run("verify", place, "-o", "json").exited(1);

    assertThat(verified.number("lastWholeVersion")).isEqualTo(2);
    assertThat(verified.err()).contains("squire: Damaged: 2 files");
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
}

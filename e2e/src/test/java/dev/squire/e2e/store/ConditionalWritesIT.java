package dev.squire.e2e.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that answers a conditional write as if it had no condition. */
class ConditionalWritesIT {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "compact URI",
        "index URI",
        "restore URI --version=1 --expected-head=5",
        "disable-auto-cleanup URI",
        "clone URI URI2 --deep"
      })
  void getsNoCommitButIsCleaned(String command) {
    Place place = Place.onMinio();
    Lance.V7
        .create(place, 5)
        .index("BTREE")
        .appendOneByOne(5, 2)
        .config(Map.of("lance.auto_cleanup.interval", "1000"));
    SortedMap<String, Long> before = place.lanceObjects();

    try (FaultProxy proxy = FaultProxy.ignoringConditions()) {
      List<String> words = List.of(command.replace("URI", place.uri()).split(" "));
      assertThat(Squire.run(proxy.variables(), words).exited(3).err()).contains("If-None-Match");
      assertThat(place.lanceObjects()).isEqualTo(before);
      assertThat(new Place(place.uri() + "2").objects()).isEmpty();

      Squire.cleanupNow(proxy.variables(), place).succeeded();
    }
    assertThat(place.versions()).containsExactly(5L);
    assertThat(Core.verify(place).isWhole()).isTrue();
  }
}

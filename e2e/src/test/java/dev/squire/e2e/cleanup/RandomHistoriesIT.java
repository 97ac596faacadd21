package dev.squire.e2e.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.Progress;
import dev.squire.cleanup.Cleanup;
import dev.squire.cleanup.CleanupPolicy;
import dev.squire.e2e.support.Core;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Place;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.retention.KeepPolicy;
import dev.squire.verify.Verification;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real Lance writes a random history, Squire cleans it under random policies, and Lance must read
 * every surviving version of every branch as it did before.
 *
 * <p>{@code -Dhistories=N} runs more of them, and {@code -Dseed=S} sets the first.
 */
@Tag("slow")
class RandomHistoriesIT {
  private static final int STEPS = 24;

  private record Content(List<String> rows, List<String> answers) {}

  private final Map<VersionId, Content> expected = new HashMap<>();
  private final Set<VersionId> claimed = new HashSet<>();
  private final List<String> branches = new ArrayList<>(List.of("main"));
  private Lance lance;
  private Random random;
  private LanceData table;
  private int nextId = 1000;

  static Stream<Object[]> histories() {
    long first = Long.getLong("seed", 1);
    return LongStream.range(first, first + Long.getLong("histories", 2))
        .boxed()
        .flatMap(seed -> Stream.of(Lance.values()).map(lance -> new Object[] {lance, seed}));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("histories")
  void everySurvivingVersionReadsAsBefore(Lance lance, long seed) {
    this.lance = lance;
    random = new Random(seed * 1_000_003 + lance.name().hashCode());
    Place place = random.nextInt(3) == 0 ? Place.onMinio() : Place.onDisk();
    // Under the newer scheme, 0.38 gives some manifests a name of the older one.
    table =
        lance
            .at(place)
            .create(400, Map.of("oldNames", random.nextBoolean() || lance == Lance.V0_38));
    for (int step = 1; step <= STEPS; step++) {
      change(branches.get(random.nextInt(branches.size())), step);
      if (step % 8 == 0) {
        cleanAndCompare(place);
      }
    }
    assertThat(Core.versionsOfAllBranches(place).size()).isLessThan(expected.size());
  }

  private void change(String branch, int step) {
    LanceData head = table.onBranch(branch);
    List<VersionId> versions =
        Core.versionsOfAllBranches(table.place()).stream()
            .filter(id -> id.branch().equals(branch))
            .toList();
    VersionId some = versions.get(random.nextInt(versions.size()));
    switch (random.nextInt(12)) {
      case 0, 1 -> head.append(nextId += 50, 1 + random.nextInt(30));
      case 2, 3 -> head.delete("id % 41 = " + random.nextInt(41));
      case 4 -> (worksFullyOn(branch) ? head : table).update(random.nextInt(380), 20);
      case 5 -> head.overwrite(0, 400 + random.nextInt(50));
      case 6, 7 -> head.index(List.of("BTREE", "BITMAP", "IVF_PQ").get(random.nextInt(3)));
      // Lance loses track of an inherited index when it compacts a branch.
      case 8 -> (hasIndexes(versions.get(versions.size() - 1)) ? table : head).compact();
      case 9 -> (worksFullyOn(branch) ? head.atVersion(some.number()) : table).restore();
      case 10 -> {
        head.atVersion(some.number()).branch("b/" + step);
        branches.add("b/" + step);
        claimed.add(some);
      }
      default -> {
        if (random.nextBoolean()) {
          head.atVersion(some.number()).tag("t" + step);
        } else {
          Core.pin(table.place(), some, false);
        }
        claimed.add(some);
      }
    }
  }

  private void cleanAndCompare(Place place) {
    Core.versionsOfAllBranches(place).forEach(id -> expected.computeIfAbsent(id, this::content));
    List<String> missingBefore = missingFiles(place);
    KeepPolicy keep =
        new KeepPolicy(
            Duration.ZERO, random.nextInt(4), random.nextInt(2), 0, 0, 0, ZoneOffset.UTC);
    CleanupPolicy policy =
        new CleanupPolicy(
            keep,
            random.nextBoolean() ? Duration.ZERO : Duration.ofDays(7),
            Duration.ZERO,
            true,
            Set.of());

    // With one request at a time, even so short a history is cached, and read only in part.
    place.with(
        found ->
            new Cleanup(
                    new Table(found.store(), found.environment().limitedTo(1)),
                    policy,
                    Progress.NONE)
                .run());

    List<VersionId> surviving = Core.versionsOfAllBranches(place);
    assertThat(surviving).containsAll(claimed);
    surviving.forEach(
        id -> assertThat(content(id)).as("%s of %s", id, place).isEqualTo(expected.get(id)));
    assertThat(missingFiles(place)).isSubsetOf(missingBefore);
    assertThat(Core.cleanup(place, keep, Duration.ZERO).removedFiles())
        .as("files left behind")
        .isEmpty();
  }

  /** On a branch, 0.38 looks for inherited indexes and for its head in the wrong directory. */
  private boolean worksFullyOn(String branch) {
    return lance != Lance.V0_38 || branch.equals("main");
  }

  /** Empty, except that in a branch of a branch 0.38 records the wrong base for an index. */
  private static List<String> missingFiles(Place place) {
    return Core.verify(place).problems().stream().map(Verification.Problem::file).toList();
  }

  private boolean hasIndexes(VersionId id) {
    return table
        .place()
        .with(found -> !found.read(found.find(id).orElseThrow()).indexes().isEmpty());
  }

  private Content content(VersionId id) {
    LanceData version = table.onBranch(id.branch()).atVersion(id.number());
    return new Content(version.read(), worksFullyOn(id.branch()) ? version.query() : List.of());
  }
}

package dev.squire.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.fake.FakeLance.Part;
import dev.squire.fake.ScriptedTable;
import dev.squire.lance.VersionId;
import dev.squire.retention.KeepPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Counts the requests of a routine run, in a store in memory whose listings have S3's pages of
 * 1,000. {@code mvn verify} does not run it.
 */
class RoutineBenchmark {
  private static final int VERSIONS = 1000;
  private static final int COMMITS = 100;
  private static final int FILES_PER_COMMIT = 9;

  @Test
  void tenThousandFilesAgainstAMillion() {
    int large = Integer.getInteger("files", 1_000_000);
    System.out.printf(
        "  Ratio: %.2f (target: at most 2)%n", (double) requests(large) / requests(10_000));
  }

  /** The commits that expire and the new ones are alike in both tables. The others differ. */
  private static int requests(int files) {
    ScriptedTable table = new ScriptedTable();
    int perVersion = (files - VERSIONS - 2 * COMMITS * FILES_PER_COMMIT) / (VERSIONS - 2 * COMMITS);
    for (int version = 1; version <= VERSIONS + 1; version++) {
      commit(table, version, version <= 2 * COMMITS ? FILES_PER_COMMIT : perVersion);
    }
    CleanupPolicy policy =
        new CleanupPolicy(
            KeepPolicy.of(Duration.ZERO, VERSIONS),
            Duration.ofDays(7),
            Duration.ZERO,
            true,
            Set.of());
    assertThat(table.cleanup(policy).routine()).isFalse();
    int fullSweep = table.requests.size();
    for (int commit = 1; commit <= COMMITS; commit++) {
      commit(table, VERSIONS + 1 + commit, FILES_PER_COMMIT);
    }
    table.requests.clear();

    CleanupReport report = table.cleanup(policy);

    assertThat(report.removedFiles()).hasSize(COMMITS * (FILES_PER_COMMIT + 1));
    assertThat(table.requests).doesNotContain("LIST data/", "LIST _transactions/");
    System.out.printf(
        "%,d files: %d requests for a routine run, %d for the first full sweep%n",
        files, table.requests.size(), fullSweep);
    return table.requests.size();
  }

  private static void commit(ScriptedTable table, int version, int files) {
    List<Part> parts =
        Stream.generate(() -> table.lance.write(Part.Kind.OVERLAY, "main")).limit(files).toList();
    table.lance.commit(VersionId.onMain(version), parts);
    table.bucket.advance(Duration.ofSeconds(1));
  }
}

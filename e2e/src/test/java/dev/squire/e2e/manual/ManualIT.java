package dev.squire.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.ConditionReason;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.LanceData;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the manual says, held against the code. */
class ManualIT {
  private static final Page REASONS = Page.at("docs/reference/reasons.md");

  /** Strings that look like reasons, but are names from Lance, a store, Kubernetes or a linter. */
  private static final Set<String> NOT_REASONS =
      Set.of(
          "AbortIncompleteMultipartUpload",
          "AuthorizationPermissionMismatch",
          "BlobAlreadyExists",
          "BlobImmutableDueTo",
          "BlobNotFound",
          "CommonPrefixes",
          "ConditionNotMet",
          "ConditionalRequestConflict",
          "ContainerBeingDeleted",
          "ContainerNotFound",
          "CreateIndex",
          "DataOverlay",
          "DataReplacement",
          "DaysAfterInitiation",
          "EncodingType",
          "ExpiredObjectDeleteMarker",
          "ExpiredToken",
          "ImmutableEnumChecker",
          "IndexDetails",
          "InternalError",
          "InvalidToken",
          "InvalidTokenId",
          "InvertedIndexDetails",
          "IsTruncated",
          "LabelList",
          "LanceDatabase",
          "LanceTable",
          "LastModified",
          "ListBucketResult",
          "ListMultipartUploadsResult",
          "NextContinuationToken",
          "NextKeyMarker",
          "NextUploadIdMarker",
          "NoSuchBucket",
          "NoSuchKey",
          "NoncurrentDays",
          "NoncurrentVersionExpiration",
          "OperationNotSupportedOnDirectory",
          "ReserveFragments",
          "RetentionPolicy",
          "ServiceUnavailable",
          "SlowDown",
          "SnapshotsPresent",
          "SquireListingPage",
          "UpdateBases",
          "UpdateConfig",
          "UpdateMemWalState",
          "VectorIndexDetails");

  @Test
  void everyRelativeLinkLeadsSomewhere() {
    List<String> broken =
        Page.all().stream()
            .flatMap(
                page ->
                    page.links().stream()
                        .filter(link -> !link.startsWith("https://") && !resolves(page, link))
                        .map(link -> page + ": " + link))
            .toList();

    assertThat(broken).isEmpty();
  }

  private static boolean resolves(Page page, String link) {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1 || new Page(target).anchors().contains(parts[1]));
  }

  @Test
  void theIndexLeadsToEveryPage() {
    Page index = Page.at("docs/README.md");

    assertThat(index.links())
        .containsAll(
            Page.filesUnder("docs", ".md").stream()
                .filter(file -> !file.equals(index.file()))
                .map(file -> index.file().getParent().relativize(file).toString())
                .toList());
  }

  @Test
  void everyReasonOfAConditionHasItsCureAndNoOtherIsListed() {
    assertThat(explainedUnder("Conditions and events"))
        .hasSameElementsAs(
            Stream.of(ConditionReason.values()).map(ConditionReason::toString).toList());
  }

  /**
   * A reason can reach its exception through a constant, an enum or a subclass. So every string
   * that is shaped like one counts, wherever it stands, unless it is known to be something else.
   */
  @Test
  void everyReasonThatACommandGivesHasItsCureAndNoOtherIsListed() throws IOException {
    Set<String> given = new TreeSet<>();
    Set<String> words = new TreeSet<>();
    for (String module : List.of("core", "cli")) {
      for (Path file : Page.filesUnder(module + "/src/main/java", ".java")) {
        String source = Files.readString(file);
        words.addAll(Page.find("\"(\\w+)\"", source));
        given.addAll(Page.find("\"((?:[A-Z][a-z]+){2,})\"", source));
        // A reason of one word looks like any other word, except by its place.
        given.addAll(Page.find("(?:(?:Exception|super)\\(|REASON =)\\s*\"([A-Z][a-z]+)\"", source));
      }
    }
    given.removeAll(NOT_REASONS);
    Set<String> explained = new TreeSet<>(explainedUnder("Refusals"));
    explained.addAll(explainedUnder("Errors"));

    assertThat(given).as("reasons in the code").isNotEmpty().isSubsetOf(explained);
    assertThat(explained).as("reasons in the manual").allMatch(words::contains);
  }

  /** The reasons stand in the last column but one, and each needs words in the last. */
  private static List<String> explainedUnder(String heading) {
    return REASONS.rows(heading).stream()
        .filter(row -> !row.get(row.size() - 1).isEmpty())
        .flatMap(row -> Page.find("`(\\w+)`", row.get(row.size() - 2)).stream())
        .toList();
  }

  @Test
  void theBucketPolicyAllowsAllMaintenanceUnderItsPrefixAndNoneElsewhere() {
    String policy = Page.at("docs/reference/permissions.md").blocks("json").get(0);
    Map<String, String> limited = Minio.get().variablesUnder(policy);
    Place place = new Place("s3://lake/db/permitted.lance");
    LanceData data = Lance.V13.create(place, 10).index("BTREE").appendOneByOne(10, 2);
    List<String> rows = data.read();
    Place copy = place.sibling("permitted-copy.lance");

    Squire.run(limited, "index", place).succeeded();
    Squire.run(limited, "compact", place).succeeded();
    Squire.run(limited, "clone", place, copy, "--deep").succeeded();
    Squire.cleanupNow(limited, place).succeeded();

    assertThat(place.versions()).hasSize(1);
    assertThat(data.read()).isEqualTo(rows).isEqualTo(Lance.V13.at(copy).read());
    Place elsewhere = Lance.V13.create(Place.onMinio(), 1).place();
    assertThat(Squire.run(limited, "inspect", elsewhere).err()).contains("access denied");
  }
}

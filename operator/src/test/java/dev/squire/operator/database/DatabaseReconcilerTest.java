package dev.squire.operator.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceDatabaseStatus;
import dev.squire.api.LanceDatabaseStatus.Tables;
import dev.squire.api.LanceDatabaseStatus.UnhealthyTable;
import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.ReaderLease;
import dev.squire.api.RetentionPolicy;
import dev.squire.naming.TableNames;
import dev.squire.operator.TestOperator;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseReconcilerTest {
  private static final int INTERVAL = 10;

  private final TestOperator operator = new TestOperator(3);
  @TempDir private Path root;

  @Test
  void eachIncludedTableGetsALanceTableUnderTheFirstPolicyThatMatches() throws IOException {
    make("Acme", "eu/big_one", "eu/small", "tmp_1");
    createPolicies("standard", "big", "europe");
    createDatabase(
        """
        policyRef: {name: standard}, exclude: [tmp_*], leaseNamespaces: [b, a],
        overrides: [{match: ['**/big_*'], policyRef: {name: big}}, {match: [eu/*], policyRef: {name: europe}}]
        """);

    assertThat(
            Stream.of("Acme", "eu/big_one", "eu/small")
                .map(name -> kept(name).getSpec().policyRef().name()))
        .containsExactly("standard", "big", "europe");
    assertThat(kept("Acme").getSpec().leaseNamespaces()).containsExactly("a", "b");
    assertThat(status().tables()).isEqualTo(new Tables(3, 3, 0, 0, 0, 1, 0));

    make("New");
    nextListing();
    assertThat(keptNames()).containsExactlyInAnyOrder("Acme", "eu/big_one", "eu/small", "New");
    assertThat(operator.get(RetentionPolicy.class, "standard").getStatus().tables()).isEqualTo(2);
  }

  @Test
  void aDroppedTableWaitsForItsLeaseAndIsNotUnhealthy() throws IOException {
    make("a", "b");
    createDatabase("");
    lease("a");
    drop("a");
    nextListing();

    assertThat(kept("a").isMarkedForDeletion()).isFalse();
    assertThat(status().tables()).isEqualTo(new Tables(1, 1, 0, 0, 0, 0, 1));

    operator.delete(ReaderLease.class, "l");
    nextListing();
    assertThat(keptNames()).containsExactly("b");
  }

  @Test
  void aTableThatComesBackKeepsItsLanceTableAndItsPolicy() throws IOException {
    make("a", "b");
    createPolicies("p");
    createDatabase("policyRef: {name: p}");
    String uid = kept("a").getMetadata().getUid();
    lease("a");
    drop("a");
    nextListing();
    make("a");
    nextListing();

    assertThat(kept("a").getMetadata().getUid()).isEqualTo(uid);
    assertThat(kept("a").getSpec().policyRef().name()).isEqualTo("p");
  }

  @Test
  void aLanceTableStaysWhileAWorkerIsOnIt() throws IOException {
    make("a", "b");
    createDatabase("");
    operator.create(
        MaintenanceRun.class,
        "r",
        "spec: {tableRef: {name: %s}, operation: Verify}".formatted(nameOf("a")));
    operator.advanceSeconds(5);
    assertThat(operator.reason(MaintenanceRun.class, "r")).isEqualTo(ConditionReason.RUNNING);
    drop("a");
    nextListing();
    assertThat(keptNames()).contains("a");

    operator.delete(MaintenanceRun.class, "r");
    nextListing();
    assertThat(keptNames()).containsExactly("b");
  }

  @Test
  void aFailedListingRemovesNothingAndStillPassesOnASuspension() throws IOException {
    make("a", "b");
    createDatabase("");
    drop("a");
    operator.storeIsDown = true;
    nextListing();
    assertThat(reason()).isEqualTo(ConditionReason.STORE_UNREACHABLE);
    assertThat(keptNames()).containsExactlyInAnyOrder("a", "b");

    edit("suspend: true");
    assertThat(kept("b").getSpec().suspend()).isTrue();
  }

  @Test
  void aPartialListingAddsButRemovesNothing() throws IOException {
    make("a", "b");
    createDatabase("");
    drop("a");
    make("c", ("x".repeat(240) + "/").repeat(5) + "unnamable");
    nextListing();

    assertThat(reason()).isEqualTo(ConditionReason.LISTING_INCOMPLETE);
    assertThat(keptNames()).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void anEmptyListingRemovesNothingUntilATableIsListed() throws IOException {
    make("a");
    createDatabase("");
    drop("a");
    operator.advanceSeconds(120);

    assertThat(keptNames()).containsExactly("a");
    assertThat(status().summary().problem()).isEqualTo("NoTables");
    assertThat(status().tables()).isEqualTo(new Tables(0, 0, 0, 0, 0, 0, 1));

    make("b");
    nextListing();
    assertThat(keptNames()).containsExactly("b");
  }

  @Test
  void anExcludedTableLosesItsPolicyAtOnceAndKeepsItsLease() throws IOException {
    make("a", "b");
    createPolicies("p");
    createDatabase("policyRef: {name: p}");
    lease("a");
    edit("exclude: [a]");

    assertThat(kept("a").getSpec().policyRef()).isNull();
    assertThat(operator.reason(ReaderLease.class, "l")).isEqualTo(ConditionReason.GRANTED);
    assertThatThrownBy(() -> resolve("a")).hasMessageContaining("leaves the table 'a' out");
  }

  @Test
  void aMalformedGlobChangesNoTable() throws IOException {
    make("a");
    createDatabase("");
    make("b");
    edit("exclude: ['[b']");

    assertThat(reason()).isEqualTo(ConditionReason.INVALID_DATABASE);
    assertThat(keptNames()).containsExactly("a");
  }

  @Test
  void aPersonsLanceTableThatHasNeverSeenItsTableIsLeftToIt() throws IOException {
    writeLanceTable("a");
    make("a");
    createDatabase("");

    assertThat(keptNames()).isEmpty();
    assertThat(status().tables().keptElsewhere()).isEqualTo(1);
    assertThat(resolve("a").getMetadata().getName()).isEqualTo("written");
  }

  @Test
  void aKeptLanceTableGivesWayToALaterOneAndKeepsItsLease() throws IOException {
    make("a");
    createDatabase("");
    lease("a");
    writeLanceTable("a");

    assertThat(operator.reason(LanceTable.class, "written")).isEqualTo(ConditionReason.AVAILABLE);
    assertThat(operator.reason(LanceTable.class, nameOf("a"))).isEqualTo(ConditionReason.DUPLICATE);
    assertThat(resolve("a").getMetadata().getName()).isEqualTo("written");
    nextListing();
    assertThat(root.resolve("a.lance/_squire/pins/main")).isNotEmptyDirectory();
    assertThat(status().tables()).isEqualTo(new Tables(1, 1, 0, 0, 1, 0, 1));

    operator.delete(ReaderLease.class, "l");
    nextListing();
    assertThat(keptNames()).isEmpty();

    operator.delete(LanceTable.class, "written");
    nextListing();
    assertThat(keptNames()).containsExactly("a");
  }

  @Test
  void overlappingDatabasesSettleOnOneLanceTable() throws IOException {
    make("eu/a");
    operator.controller(LanceTable.class).setLagging(true);
    operator.create(
        LanceDatabase.class, "eu", "spec: {uri: '%s/eu', interval: 10s}".formatted(root));
    createDatabase("");
    assertThat(keptNames()).hasSize(2);

    operator.controller(LanceTable.class).setLagging(false);
    nextListing();
    List<LanceTable> settled = operator.api.list(LanceTable.class, Map.of());
    nextListing();
    assertThat(operator.api.list(LanceTable.class, Map.of())).hasSize(1).isEqualTo(settled);
  }

  @Test
  void oneTableThatIsTurnedDownDelaysNoOther() throws IOException {
    make("a", "b", "c");
    operator.create(LanceTable.class, nameOf("b"), "spec: {uri: '%s/other'}".formatted(root));
    operator.api.admission =
        resource -> resource.getMetadata().getName().equals(nameOf("a")) ? "exceeded quota" : null;
    createDatabase("");

    assertThat(keptNames()).containsExactly("c");
    assertThat(status().tables()).isEqualTo(new Tables(3, 1, 2, 0, 0, 0, 0));
    assertThat(status().worst())
        .extracting(UnhealthyTable::reason)
        .containsExactly("TableRejected", "NameTaken");
    assertThat(status().summary().message()).contains("2 of 3", "exceeded quota");
    assertThat(kept("b").getMetadata().getOwnerReferences()).isEmpty();
  }

  @Test
  void theEndOfASuspensionLeavesAPersonsInPlace() throws IOException {
    make("a", "b");
    createDatabase("");
    operator.patch(LanceTable.class, nameOf("a"), "spec: {suspend: true}");
    make("c");
    edit("suspend: true");
    assertThat(kept("b").getSpec().suspend()).isTrue();
    assertThat(keptNames()).doesNotContain("c");

    edit("suspend: false");
    assertThat(Stream.of("a", "b", "c").map(name -> kept(name).getSpec().suspend()))
        .containsExactly(true, false, false);
  }

  @Test
  void aDatabaseThatIsMadeAgainTakesItsLanceTablesBack() throws IOException {
    make("a");
    createDatabase("");
    operator.delete(LanceDatabase.class, "db");
    createDatabase("");

    assertThat(kept("a").getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getUid)
        .containsExactly(operator.get(LanceDatabase.class, "db").getMetadata().getUid());
  }

  @Test
  void aLanceTableThatIsBeingDeletedIsMadeAnewAfterItsLeases() throws IOException {
    make("a");
    createDatabase("");
    lease("a");
    operator.delete(LanceTable.class, nameOf("a"));
    nextListing();
    assertThatThrownBy(() -> resolve("a")).hasMessageContaining("is being deleted");

    operator.delete(ReaderLease.class, "l");
    nextListing();
    assertThat(operator.reason(LanceTable.class, nameOf("a"))).isEqualTo(ConditionReason.AVAILABLE);
  }

  @Test
  void aTableCanBeNamedInTheMomentAfterItWasMade() throws IOException {
    make("a");
    createDatabase("");
    make("eu/New");

    assertThat(resolve("eu/New").getMetadata().getName()).isEqualTo(nameOf("eu/New"));
    operator.advanceSeconds(2);
    assertThat(status().tables().total()).isEqualTo(2);
    assertThatThrownBy(() -> resolve("eu/new")).hasMessageContaining("has no table 'eu/new'");
  }

  @Test
  void namespacesThatCannotBeListedStayAsTheyWere() throws IOException {
    make("a");
    operator.api.namespaces = selector -> List.of("search");
    createDatabase("leaseNamespaces: {matchLabels: {team: search}}");
    operator.api.namespaces =
        selector -> {
          throw new KubernetesClientException("Forbidden", 403, null);
        };
    operator.restart();
    make("b");
    nextListing();

    assertThat(status().summary().message()).contains("Roles alone");
    assertThat(Stream.of("a", "b").map(name -> kept(name).getSpec().leaseNamespaces()))
        .containsOnly(List.of("search"));
  }

  @ParameterizedTest
  @CsvSource({
    "_squire/clock.json, false",
    "_squire/erasure.json, false",
    "_squire/undo/r.1/ended.json, false",
    "_squire/clock.15.json, false",
    "_squire/notices/r.json, true",
    "_squire/pins/main/p.json, true",
    "data/restored.lance, true"
  })
  void whatWasWrittenAfterADropGoesOnlyIfAllOfItIsDispensable(String key, boolean stays)
      throws IOException {
    make("a");
    createDatabase("");
    drop("a");
    Path other = write(root.resolve("a.lance/" + key), new byte[1]);
    Path report = write(root.resolve("a.lance/_squire/runs/r.json"), new byte[1]);
    nextListing();

    assertThat(Stream.of(other, report).map(Files::exists)).containsOnly(stays);
  }

  @Test
  void totalsOutlastTheirTablesAndARestart() throws IOException {
    make("a", "b");
    createDatabase("");
    setRemoved("a", 100);
    setRemoved("b", 10);
    drop("a");
    nextListing();
    operator.restart();
    nextListing();
    setRemoved("b", 15);

    assertThat(keptNames()).containsExactly("b");
    assertThat(status().totals().bytesRemoved()).isEqualTo(115);
  }

  @Test
  void whatTheStoreKeptDoesNotCountAsFreed() throws IOException {
    make("a", "b");
    createDatabase("");
    operator.patch(
        LanceTable.class,
        nameOf("a"),
        "status: {cleanup: {totalBytesRemoved: 100, totalBytesNotFreed: 100}}");
    setRemoved("b", 10);

    assertThat(status().totals().bytesRemoved()).isEqualTo(110);
    assertThat(status().totals().bytesNotFreed()).isEqualTo(100);
    assertThat(status().summary().freed()).isEqualTo("10 B");
  }

  @Test
  void aBurstOfChangesCostsOneWriteAndNoListing() throws IOException {
    make("a");
    createDatabase("");
    make("unlisted");
    setRemoved("a", 1);
    operator.patch(LanceTable.class, nameOf("a"), "status: {cleanup: {totalBytesRemoved: 2}}");
    operator.patch(LanceTable.class, nameOf("a"), "status: {cleanup: {totalBytesRemoved: 3}}");
    operator.patch(LanceTable.class, nameOf("a"), "status: {cleanup: {totalBytesRemoved: 4}}");
    assertThat(status().totals().bytesRemoved()).isLessThan(3);

    operator.advanceSeconds(2);
    assertThat(status().totals().bytesRemoved()).isEqualTo(4);
    assertThat(keptNames()).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSuspendedLanceTableOutlastsARestore(boolean cacheLags) throws IOException {
    make("a", "b");
    createDatabase("");
    operator.controller(LanceTable.class).setLagging(cacheLags);
    operator.patch(LanceTable.class, nameOf("a"), "spec: {suspend: true}");
    drop("a");
    nextListing();
    operator.controller(LanceTable.class).setLagging(false);
    make("a");
    nextListing();
    assertThat(kept("a").getSpec().suspend()).isTrue();

    drop("a");
    operator.patch(LanceTable.class, nameOf("a"), "spec: {suspend: false}");
    nextListing();
    assertThat(keptNames()).containsExactly("b");
  }

  @Test
  void aRivalForItsNameTakesNoTableOutOfARule() throws IOException {
    make("eu/audit", "hashed", "orders", "plain");
    Files.createDirectory(root.resolve("__manifest"));
    Files.move(root.resolve("hashed.lance"), root.resolve("1a2b3c4d_eu$audit"));
    Files.move(root.resolve("plain.lance"), root.resolve("orders"));
    createPolicies("short", "long");
    createDatabase(
        "policyRef: {name: short}, exclude: [orders], overrides: [{match: [eu/audit], policyRef: {name: long}}]");

    assertThat(keptNames()).containsExactlyInAnyOrder("./eu/audit.lance", "./1a2b3c4d_eu$audit");
    assertThat(keptNames())
        .extracting(name -> kept(name).getSpec().policyRef().name())
        .containsOnly("long");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          suspend: true                                      | suspend: false  | SUSPENDED
          exclude: [a]                                       | exclude: []     | QUEUED
          overrides: [{match: [a], policyRef: {name: long}}] | overrides: []   | QUEUED
          exclude: ["[b"]                                    | exclude: []     | TABLE_NOT_READY
          """)
  void aRunWaitsForAnEditThatHasNotReachedItsTable(String edit, String undo, ConditionReason reason)
      throws IOException {
    make("a");
    operator.create(RetentionPolicy.class, "p", "spec: {cleanup: {keep: {within: 1h}}}");
    createDatabase("policyRef: {name: p}");
    operator.controller(LanceDatabase.class).setLagging(true);
    edit(edit);
    operator.create(
        MaintenanceRun.class,
        "r",
        """
        metadata: {ownerReferences: [{kind: LanceTable, name: %1$s, uid: '%2$s'}]}
        spec: {tableRef: {name: %1$s}, operation: Cleanup}
        """
            .formatted(nameOf("a"), kept("a").getMetadata().getUid()));
    operator.advanceSeconds(60);
    assertThat(operator.reason(MaintenanceRun.class, "r")).isEqualTo(reason);

    edit(undo);
    operator.advanceSeconds(300);
    assertThat(operator.reason(MaintenanceRun.class, "r"))
        .isIn(ConditionReason.RUNNING, ConditionReason.COMPLETED);
  }

  @Test
  void aPersonsVerifyWaitsForNeitherASuspensionNorAMalformedGlob() throws IOException {
    make("a");
    createDatabase("");
    edit("suspend: true, exclude: ['[b']");
    operator.create(
        MaintenanceRun.class,
        "r",
        "spec: {tableRef: {name: %s}, operation: Verify}".formatted(nameOf("a")));
    operator.advanceSeconds(5);

    assertThat(operator.reason(MaintenanceRun.class, "r")).isEqualTo(ConditionReason.RUNNING);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exclude: []", "exclude: [a]"})
  void writingALanceTableHandsTheTableToNoOtherNamespace(String rules) throws IOException {
    make("a");
    createPolicies("p");
    createDatabase("policyRef: {name: p}");
    writeRival("a");
    writeLanceTable("a");
    edit(rules);
    nextListing();
    operator.advance(TestOperator.OBSERVE_INTERVAL);

    assertThat(operator.reason(LanceTable.class, "written")).isEqualTo(ConditionReason.AVAILABLE);
    LanceTable rival = operator.api.get(LanceTable.class, "other", "rival").orElseThrow();
    assertThat(rival.getStatus().summary().problem()).isEqualTo("Duplicate");
    assertThat(kept("a").getSpec().policyRef()).isNull();

    operator.api.delete(LanceTable.class, "other", "rival");
    nextListing();
    assertThat(keptNames()).isEmpty();
  }

  @Test
  void aTableThatAnotherNamespaceMaintainsIsADuplicateAndCanBeLeased() throws IOException {
    make("a");
    operator.createIn("other", LanceDatabase.class, "first", "spec: {uri: '%s'}".formatted(root));
    operator.advanceSeconds(2);
    createDatabase("");

    assertThat(status().tables()).isEqualTo(new Tables(1, 0, 1, 0, 0, 0, 0));
    assertThat(status().worst()).extracting(UnhealthyTable::reason).containsExactly("Duplicate");
    assertThat(resolve("a").getMetadata().getName()).isEqualTo(nameOf("a"));
    lease("a");
  }

  @Test
  void theStatusShowsNothingOfAnotherNamespacesLanceTable() throws IOException {
    make("a");
    writeRival("a");
    createDatabase("");
    operator.api.patch(
        operator.api.get(LanceTable.class, "other", "rival").orElseThrow(),
        new ObjectMapper()
            .valueToTree(Map.of("status", Map.of("cleanup", Map.of("totalBytesRemoved", 7)))));
    nextListing();

    assertThat(status().totals().bytesRemoved()).isZero();
    assertThat(status().tables().keptElsewhere()).isZero();
  }

  @Test
  void anIdleTableIsReadOnceADayAndItsDropShowsAtOnce() throws IOException {
    makeIdle("a", "b", "c");
    createDatabase("");
    deregister("a");
    drop("b");

    nextListing();
    assertThat(keptNames()).containsExactlyInAnyOrder("a", "c");

    operator.skip(Duration.ofDays(1));
    nextListing();
    assertThat(keptNames()).containsExactly("c");
  }

  @Test
  void aBusyTableIsReadAtEachListing() throws IOException {
    make("a", "b");
    createDatabase("");
    deregister("a");

    nextListing();

    assertThat(keptNames()).containsExactly("b");
  }

  @Test
  void anIdleTableWhoseDropLeavesFilesGoesOnceItsLanceTableHasNoticed() throws IOException {
    makeIdle("a", "b");
    createDatabase("");
    drop("a");
    write(root.resolve("a.lance/_squire/clock.json"), new byte[1]);

    operator.advanceSeconds(1200);
    nextListing();

    assertThat(keptNames()).containsExactly("b");
  }

  @Test
  void anIdleTableThatWasDeregisteredGetsNeitherAWorkerNorALeaseByName() throws IOException {
    makeIdle("a", "b");
    operator.create(RetentionPolicy.class, "p", "spec: {cleanup: {keep: {within: 1h}}}");
    createDatabase("policyRef: {name: p}");
    deregister("a");

    assertThatThrownBy(() -> resolve("a")).hasMessageContaining("has no table 'a'");
    operator.create(
        MaintenanceRun.class,
        "r",
        "spec: {tableRef: {name: %s}, operation: Cleanup}".formatted(nameOf("a")));
    nextListing();

    assertThat(operator.workers.started).isEmpty();
    assertThat(keptNames()).containsExactly("b");
  }

  private void makeIdle(String... tables) throws IOException {
    make(tables);
    FileTime written = FileTime.from(operator.time.now());
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, written);
      }
    }
    operator.skip(Duration.ofDays(1));
  }

  private void deregister(String table) throws IOException {
    write(root.resolve(table + ".lance/.lance-deregistered"), new byte[0]);
  }

  private void writeRival(String table) {
    operator.createIn(
        "other", LanceTable.class, "rival", "spec: {uri: '%s/%s.lance'}".formatted(root, table));
    operator.advanceSeconds(2);
  }

  private void setRemoved(String table, long bytes) {
    operator.patch(
        LanceTable.class,
        nameOf(table),
        "status: {cleanup: {totalBytesRemoved: %d}}".formatted(bytes));
    operator.advanceSeconds(2);
  }

  private void createDatabase(String fields) {
    operator.create(
        LanceDatabase.class,
        "db",
        "spec: {uri: '%s/', interval: %ds, %s}".formatted(root, INTERVAL, fields));
    operator.advanceSeconds(2);
  }

  private void edit(String fields) {
    operator.patch(LanceDatabase.class, "db", "spec: {%s}".formatted(fields));
  }

  private void createPolicies(String... names) {
    Stream.of(names).forEach(name -> operator.create(RetentionPolicy.class, name, "spec: {}"));
  }

  private void writeLanceTable(String table) {
    operator.create(
        LanceTable.class, "written", "spec: {uri: '%s/%s.lance/'}".formatted(root, table));
  }

  private void lease(String table) {
    operator.create(
        ReaderLease.class,
        "l",
        "spec: {tableRef: {name: %s}, leaseDurationSeconds: 3600}".formatted(nameOf(table)));
    assertThat(operator.reason(ReaderLease.class, "l")).isEqualTo(ConditionReason.GRANTED);
  }

  private void nextListing() {
    operator.advanceSeconds(INTERVAL + 4);
  }

  private LanceTable resolve(String table) {
    return operator.databaseTables.resolve(operator.get(LanceDatabase.class, "db"), table);
  }

  private LanceDatabaseStatus status() {
    return operator.get(LanceDatabase.class, "db").getStatus();
  }

  private ConditionReason reason() {
    return operator.reason(LanceDatabase.class, "db");
  }

  private static String nameOf(String table) {
    return TableNames.inDatabase("db", table);
  }

  private LanceTable kept(String table) {
    return operator.get(LanceTable.class, nameOf(table));
  }

  private List<String> keptNames() {
    return operator.api.list(LanceTable.class, Map.of()).stream()
        .map(KeptTables::tableName)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private void make(String... tables) throws IOException {
    for (String table : tables) {
      for (String key : operator.bucket.keys("")) {
        write(root.resolve(table + ".lance/" + key), operator.bucket.content(key));
      }
    }
  }

  private static Path write(Path file, byte[] content) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.write(file, content);
  }

  private void drop(String table) throws IOException {
    try (Stream<Path> files = Files.walk(root.resolve(table + ".lance"))) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}

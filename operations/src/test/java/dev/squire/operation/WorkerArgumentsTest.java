package dev.squire.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.api.LanceTable;
import dev.squire.api.MaintenanceRun;
import dev.squire.api.RetentionPolicy;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerArgumentsTest {
  private static final String CLEANUP =
      "cleanup: {keep: {within: 7d, last: 1}, orphanAge: 7d, settle: 30s}";

  @Test
  void cleanupHearsOfCursorsAndPromotionOnlyWhereThePolicyHasThem() {
    assertThat(command("operation: Cleanup", CLEANUP))
        .noneMatch(word -> word.contains("cursor") || word.contains("unpromoted"));
    assertThat(
            command(
                "operation: Cleanup",
                CLEANUP + ", promotion: {}, cursors: {prefix: c/, maxLag: 30d}"))
        .contains("--cursor-prefix=c/", "--cursor-max-lag=30d", "--keep-unpromoted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {name: a, ownerReferences: [{uid: t}]} | {}                                             | false
          {}                                     | {}                                             | false
          {name: a}                              | {}                                             | true
          {name: a, ownerReferences: [{uid: t}]} | {cleanup: {failure: {reason: Refused}}}        | true
          {name: a, ownerReferences: [{uid: t}]} | {usage: {reclaimableBytes: 9}}                 | false
          {name: a, ownerReferences: [{uid: t}]} | {usage: {message: large}}                      | true
          {name: a, ownerReferences: [{uid: t}]} | {usage: {message: large, reclaimableBytes: 9}} | true
          {name: a, ownerReferences: [{uid: t}]} | {usage: {message: large, reclaimableBytes: 0}} | false
          """)
  void aFullSweepIsAskedForOnlyWithAReason(String metadata, String status, boolean asked) {
    OperationRequest request =
        new OperationRequest(
            resource(
                MaintenanceRun.class,
                "{metadata: %s, spec: {operation: Cleanup}}".formatted(metadata)),
            resource(LanceTable.class, "{metadata: {uid: t}, status: %s}".formatted(status)),
            resource(
                    RetentionPolicy.class,
                    "spec: {cleanup: {keep: {last: 1}, fullSweepInterval: 3d}}")
                .getSpec());

    List<String> words = new CleanupHandler().arguments(request).toList();

    assertThat(words).contains("--full-sweep-interval=3d");
    assertThat(words.contains("--full-sweep")).isEqualTo(asked);
  }

  @ParameterizedTest
  @CsvSource({"20Gi, 21474836480", "1.5k, 1500", "4096, 4096", "1e3, 1000"})
  void aBudgetIsAKubernetesQuantity(String quantity, long bytes) {
    assertThat(
            command(
                "operation: Compaction",
                "compaction: {targetRowsPerFragment: 9, maxBytesPerRun: %s}".formatted(quantity)))
        .containsExactly("compact", "--target-rows=9", "--max-bytes=" + bytes);
  }

  @Test
  void aUsersTextStaysOneArgument() {
    assertThat(
            command(
                "operation: RowExpiry",
                "rowExpiry: {column: --dry-run, olderThan: 1d, filter: 'a = 1 --max-percent=100', maxPercent: 5}"))
        .containsExactly(
            "expire-rows",
            "--column=--dry-run",
            "--older-than=1d",
            "--filter=a = 1 --max-percent=100",
            "--max-percent=5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          operation: Verify                                       | verify
          operation: Verify, verify: {indexes: false}             | verify
          operation: Verify, verify: {indexes: true}              | verify --indexes
          operation: Indexing, rebuild: {}                        | index --rebuild
          operation: Indexing, rebuild: {indexes: [a, --dry-run]} | index --rebuild --index=a --index=--dry-run
          """)
  void indexesAreCheckedAndRebuiltWithoutAnIndexingSection(String run, String words) {
    assertThat(command(run, CLEANUP)).containsExactly(words.split(" "));
  }

  @Test
  void anUndoGetsWhatItsRunAsksFor() {
    assertThat(command("operation: Undo", CLEANUP)).containsExactly("undo");
    assertThat(command("operation: Undo, undo: {version: 3, branch: b, hold: 1d}", CLEANUP))
        .containsExactly("undo", "--version=3", "--branch=b", "--hold=1d");
  }

  @Test
  void anUndoHearsWhenItsRunWasMade() {
    MaintenanceRun run =
        resource(
            MaintenanceRun.class,
            "{metadata: {creationTimestamp: '2026-03-02T00:00:00Z'}, spec: {operation: Undo}}");

    assertThat(
            new UndoHandler().arguments(new OperationRequest(run, new LanceTable(), null)).toList())
        .containsExactly("undo", "--asked-at=2026-03-02T00:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cleanup: {keep: {within: 7d}, schedule: '@daily'}                | suspend: false | true
          cleanup: {keep: {within: 7d}, schedule: '@daily', dryRun: true}  | suspend: false | false
          cleanup: {keep: {within: 7d}, schedule: '@daily'}, suspend: true | suspend: false | false
          cleanup: {keep: {within: 7d}, schedule: '@daily'}, suspend: true | suspend: true  | true
          cleanup: {keep: {within: 7d}}                                    | suspend: false | false
          compaction: {}                                                   | suspend: false | false
          """)
  void aProposalIsComparedWithThePresentRulesOnlyIfThoseRemoveAnything(
      String present, String proposed, boolean compared) {
    List<String> words =
        command(
            "operation: Cleanup, dryRun: true, proposal: {cleanup: {keep: {within: 1h}, schedule: '@daily'}, %s}"
                .formatted(proposed),
            present);

    assertThat(words).startsWith("compare", "--keep-within=1h");
    assertThat(words.contains("--present=keep-within=7d")).isEqualTo(compared);
  }

  private static List<String> command(String run, String policy) {
    MaintenanceRun resource = resource(MaintenanceRun.class, "spec: {%s}".formatted(run));
    RetentionPolicy settings =
        resource(RetentionPolicy.class, "spec: {timeZone: UTC, %s}".formatted(policy));
    OperationRequest request =
        new OperationRequest(
            resource, resource(LanceTable.class, "status: {}"), settings.getSpec());
    return OperationHandlers.of(request.operation()).arguments(request).toList();
  }

  private static <R> R resource(Class<R> kind, String yaml) {
    return new KubernetesSerialization().unmarshal("---\n" + yaml, kind);
  }
}

package dev.squire.operator.table.status;

import dev.squire.api.Condition;
import dev.squire.api.InspectionStatus;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableStatus;
import dev.squire.api.Operation;
import dev.squire.api.OperationStatus;
import dev.squire.api.UsageStatus;
import dev.squire.inspect.Inspection;
import dev.squire.inspect.VersionStatistics;
import dev.squire.operation.ErasureHandler;
import dev.squire.operator.kube.Conditions;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.table.clone.CloneSourcePinner;
import dev.squire.operator.table.observe.CursorSummary;
import dev.squire.operator.table.observe.HeadSummary;
import dev.squire.operator.table.observe.RelatedResources;
import dev.squire.operator.table.observe.TableAssessment;
import dev.squire.operator.table.observe.TableSnapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds a LanceTable's whole status. While the table cannot be read, its figures stay as they were
 * last seen. Nothing here changes with the clock alone, so an unchanged table costs no write.
 */
public record TableStatusFactory(
    RelatedResources related, TableAssessment assessment, Instant now) {
  private static final int LONGEST_LIST = 50;

  /**
   * @param unownedPins says which pins nobody is known to look after, if there are any
   * @param sourcePins empty unless the table is a shallow clone
   */
  public LanceTableStatus build(
      Optional<String> unownedPins,
      Optional<CloneSourcePinner.PinResult> sourcePins,
      @Nullable UsageStatus usage,
      Map<Operation, OperationStatus> operations) {
    LanceTable table = related.table();
    LanceTableStatus before = table.getStatus();
    TableSnapshot snapshot = assessment.snapshot();
    HeadSummary head = snapshot == null ? null : snapshot.head();
    ErasureProgress erasure = ErasureProgress.of(before, related.runs());
    List<Condition> conditions =
        new TableConditions(new Conditions(table, now), assessment, now)
            .all(unownedPins, sourcePins, operations, erasure);
    return LanceTableStatus.of(
        table.getMetadata().getGeneration(),
        new TableSummaries(assessment).of(conditions, usage, operations, related.running()),
        head == null ? before.latestVersion() : Long.valueOf(head.version()),
        head == null ? before.versionCount() : Long.valueOf(head.versionCount()),
        head == null ? before.fragmentCount() : Long.valueOf(head.fragmentCount()),
        head == null ? before.rowCount() : Long.valueOf(head.rowCount()),
        related.activeLeases().size(),
        snapshot == null ? before.location() : snapshot.location(),
        usage,
        head == null ? before.inspection() : head.inspection().map(this::inspection).orElse(null),
        head == null
            ? before.cursors()
            : head.cursors().map(CursorSummary::furthestBehind).orElse(List.of()),
        operation ->
            Optional.ofNullable(operations.get(operation))
                .filter(status -> !status.equals(OperationStatus.NONE))
                .orElse(null),
        erasure.erasedThrough(),
        conditions);
  }

  /**
   * When the table's erasure will be late, which the status must show however idle the table is.
   */
  public Optional<Instant> erasureLateAt() {
    return Optional.ofNullable(assessment.policy())
        .map(Policy::spec)
        .filter(policy -> policy.erasure() != null)
        .map(ErasureHandler::rules)
        .flatMap(
            rules -> ErasureProgress.of(related.table().getStatus(), related.runs()).lateAt(rules))
        .filter(late -> !now.isAfter(late));
  }

  private InspectionStatus inspection(Inspection inspection) {
    VersionStatistics statistics = inspection.shape();
    return new InspectionStatus(
        statistics.smallFragments(),
        statistics.deletedRows(),
        statistics.bySize().stream()
            .map(size -> new InspectionStatus.SizeClass(size.rowsBelow(), size.fragments()))
            .toList(),
        statistics.indexes().stream()
            .limit(LONGEST_LIST)
            .map(
                index ->
                    new InspectionStatus.Index(
                        index.name(), index.segments(), index.indexedRows(), index.unindexedRows()))
            .toList(),
        inspection.activity().commitsPerHour(),
        inspection.activity().estimated(),
        inspection.advice(now).stream().limit(LONGEST_LIST).map(Conditions::bounded).toList());
  }
}

package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** One run of one operation on a table, made by a schedule or by a person. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("maintenanceruns")
@ShortNames("mrun")
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "One run of one operation on a table. Schedules make these; make one yourself to run now. Deleting it stops it.")
@AdditionalSelectableField(jsonPath = ".spec.tableRef.name")
@AdditionalPrinterColumn(name = "Table", jsonPath = ".spec.tableRef.name")
@AdditionalPrinterColumn(name = "Operation", jsonPath = ".spec.operation")
@AdditionalPrinterColumn(
    name = "Dry",
    jsonPath = ".status.attempt.dryRun",
    type = AdditionalPrinterColumn.Type.BOOLEAN)
@AdditionalPrinterColumn(name = "Succeeded", jsonPath = Schemas.SUCCEEDED + ".status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Schemas.SUCCEEDED + ".reason")
@AdditionalPrinterColumn(name = "Progress", jsonPath = ".status.progress")
@AdditionalPrinterColumn(name = "Engine", jsonPath = ".status.result.engine.name", priority = 1)
@AdditionalPrinterColumn(name = "Lance", jsonPath = ".status.result.engine.version", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = Schemas.SUCCEEDED + ".message", priority = 1)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
public final class MaintenanceRun extends CustomResource<MaintenanceRunSpec, MaintenanceRunStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1;

  @Override
  @Required
  @JsonPropertyDescription("What to run. Its settings come from the table's policy. Immutable.")
  public MaintenanceRunSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @Default(Schemas.UNOBSERVED)
  @JsonPropertyDescription("How far the run has come, and its result.")
  public MaintenanceRunStatus getStatus() {
    return super.getStatus();
  }
}

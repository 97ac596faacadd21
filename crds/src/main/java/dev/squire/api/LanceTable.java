package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** A Lance table that Squire observes, lets readers lease and, given a policy, maintains. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("lancetables")
@ShortNames("ltab")
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "A Lance table that Squire observes, lets readers lease and, given a policy, maintains. Deleting it never deletes data.")
@ValidationRule(
    value = "size(self.metadata.name) <= 63",
    message =
        "the name must have at most 63 characters, since it is used in labels and annotations")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Schemas.READY + ".status")
@AdditionalPrinterColumn(name = "Problem", jsonPath = ".status.summary.problem")
@AdditionalPrinterColumn(
    name = "Versions",
    jsonPath = ".status.versionCount",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Fragments",
    jsonPath = ".status.fragmentCount",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Leases",
    jsonPath = ".status.activeLeases",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Size", jsonPath = ".status.summary.size")
@AdditionalPrinterColumn(name = "Reclaimable", jsonPath = ".status.summary.reclaimable")
@AdditionalPrinterColumn(name = "Next", jsonPath = ".status.summary.next")
@AdditionalPrinterColumn(name = "Policy", jsonPath = ".spec.policyRef.name", priority = 1)
@AdditionalPrinterColumn(
    name = "Rows",
    jsonPath = ".status.rowCount",
    type = AdditionalPrinterColumn.Type.INTEGER,
    priority = 1)
@AdditionalPrinterColumn(name = "URI", jsonPath = ".spec.uri", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.summary.message", priority = 1)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
public final class LanceTable extends CustomResource<LanceTableSpec, LanceTableStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1;

  @Override
  @Required
  @JsonPropertyDescription("Where the table is, and who looks after it.")
  public LanceTableSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @Default(Schemas.UNOBSERVED)
  @JsonPropertyDescription("The table as Squire last saw it.")
  public LanceTableStatus getStatus() {
    return super.getStatus();
  }
}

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

/** A folder, a prefix or a catalog of Lance tables. Squire keeps a LanceTable for each. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("lancedatabases")
@ShortNames("ldb")
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "A folder, a prefix or a catalog of Lance tables. Squire finds them, and keeps a LanceTable for each. Deleting it never deletes data.")
@ValidationRule(
    value = "size(self.metadata.name) <= 63",
    message =
        "the name must have at most 63 characters, since it is used in labels and annotations")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Schemas.READY + ".status")
@AdditionalPrinterColumn(name = "Problem", jsonPath = ".status.summary.problem")
@AdditionalPrinterColumn(
    name = "Tables",
    jsonPath = ".status.tables.total",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Unhealthy",
    jsonPath = ".status.tables.unhealthy",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Size", jsonPath = ".status.summary.size")
@AdditionalPrinterColumn(name = "Freed", jsonPath = ".status.summary.freed")
@AdditionalPrinterColumn(name = "Policy", jsonPath = ".spec.policyRef.name")
@AdditionalPrinterColumn(
    name = "Suspend",
    jsonPath = ".spec.suspend",
    type = AdditionalPrinterColumn.Type.BOOLEAN,
    priority = 1)
@AdditionalPrinterColumn(name = "URI", jsonPath = ".spec.uri", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.summary.message", priority = 1)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
public final class LanceDatabase extends CustomResource<LanceDatabaseSpec, LanceDatabaseStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1;

  @Override
  @Required
  @JsonPropertyDescription("Where the tables are, and who looks after which.")
  public LanceDatabaseSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @Default(Schemas.UNOBSERVED)
  @JsonPropertyDescription("The database's tables, summed up.")
  public LanceDatabaseStatus getStatus() {
    return super.getStatus();
  }
}

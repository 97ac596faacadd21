package dev.squire.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** What to keep, and when to clean and compact, for the tables that refer to it. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("retentionpolicies")
@ShortNames("rpol")
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "What to keep, and when to clean and compact, for the LanceTables that refer to it.")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Schemas.READY + ".status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Schemas.READY + ".reason")
@AdditionalPrinterColumn(
    name = "Tables",
    jsonPath = ".status.tables",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Cleanup", jsonPath = ".spec.cleanup.schedule")
@AdditionalPrinterColumn(name = "Keep", jsonPath = ".spec.cleanup.keep.within")
@AdditionalPrinterColumn(
    name = "Dry",
    jsonPath = ".spec.cleanup.dryRun",
    type = AdditionalPrinterColumn.Type.BOOLEAN)
@AdditionalPrinterColumn(name = "Compaction", jsonPath = ".spec.compaction.schedule")
@AdditionalPrinterColumn(
    name = "Suspend",
    jsonPath = ".spec.suspend",
    type = AdditionalPrinterColumn.Type.BOOLEAN)
@AdditionalPrinterColumn(name = "Message", jsonPath = Schemas.READY + ".message", priority = 1)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
public final class RetentionPolicy
    extends CustomResource<RetentionPolicySpec, RetentionPolicyStatus> implements Namespaced {
  private static final long serialVersionUID = 1;

  @Override
  @Required
  @JsonPropertyDescription(
      "One section for each operation. An operation without a section does not run.")
  public RetentionPolicySpec getSpec() {
    return super.getSpec();
  }

  @Override
  @Default(Schemas.UNOBSERVED)
  @JsonPropertyDescription("Whether the policy can be applied.")
  public RetentionPolicyStatus getStatus() {
    return super.getStatus();
  }
}

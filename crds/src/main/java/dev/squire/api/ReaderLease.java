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

/** Keeps one version of a table whole for as long as its holder lives. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("readerleases") // Or each new instance works it out with regular expressions.
@ShortNames("rlease")
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "Keeps one version of a table whole for as long as its holder lives. Start reading once it is Ready.")
@AdditionalSelectableField(jsonPath = "." + ReaderLease.TABLE_FIELD)
@AdditionalPrinterColumn(name = "Table", jsonPath = ".spec.tableRef.name")
@AdditionalPrinterColumn(
    name = "Version",
    jsonPath = ".status.version",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Ready", jsonPath = Schemas.READY + ".status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Schemas.READY + ".reason")
@AdditionalPrinterColumn(name = "Holder", jsonPath = ".spec.holderIdentity")
@AdditionalPrinterColumn(name = "Pinned", jsonPath = ".status.pinnedSize")
@AdditionalPrinterColumn(name = "Expires", jsonPath = ".status.expiresAt")
@AdditionalPrinterColumn(name = "Database", jsonPath = ".spec.tableRef.database", priority = 1)
@AdditionalPrinterColumn(name = "Table Name", jsonPath = ".spec.tableRef.table", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = Schemas.READY + ".message", priority = 1)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
public final class ReaderLease extends CustomResource<ReaderLeaseSpec, ReaderLeaseStatus>
    implements Namespaced {
  /** The field selector that finds the leases on a table. */
  public static final String TABLE_FIELD = "spec.tableRef.name";

  private static final long serialVersionUID = 1;

  @Override
  @Required
  @JsonPropertyDescription("Which version to keep, and for how long.")
  public ReaderLeaseSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @Default(Schemas.UNOBSERVED)
  @JsonPropertyDescription("What has been granted.")
  public ReaderLeaseStatus getStatus() {
    return super.getStatus();
  }
}

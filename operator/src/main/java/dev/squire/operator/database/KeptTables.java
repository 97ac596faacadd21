package dev.squire.operator.database;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.NullNode;
import dev.squire.api.Api;
import dev.squire.api.LanceDatabase;
import dev.squire.api.LanceDatabaseSpec;
import dev.squire.api.LanceTable;
import dev.squire.api.LanceTableSpec;
import dev.squire.api.LanceTableSpec.AutoCleanup;
import dev.squire.api.LocalRef;
import dev.squire.discovery.FoundTable;
import dev.squire.naming.TableNames;
import dev.squire.operator.table.observe.DuplicateTables;
import dev.squire.store.TableUri;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the LanceTables that a database keeps look like. The database owns their policy, storage and
 * lease namespaces. The other fields are left to people.
 */
final class KeptTables {
  /** A JSON merge patch. */
  record Patch(Map<String, Object> metadata, Map<String, Object> spec) {
    boolean isEmpty() {
      return metadata.isEmpty() && spec.isEmpty();
    }
  }

  private KeptTables() {}

  static String resourceName(LanceDatabase database, String table) {
    return TableNames.inDatabase(database.getMetadata().getName(), table);
  }

  /** The table's name in its database. */
  static String tableName(LanceTable table) {
    return table.getMetadata().getAnnotations().getOrDefault(Api.TABLE_NAME_ANNOTATION, "");
  }

  /**
   * Whether it is the database's. The owner is not asked for, so that a database which was restored
   * from a backup, or made again, takes its LanceTables back.
   */
  static boolean belongsTo(LanceDatabase database, LanceTable table) {
    ObjectMeta own = table.getMetadata();
    return own.getNamespace().equals(database.getMetadata().getNamespace())
        && database.getMetadata().getName().equals(own.getLabels().get(Api.DATABASE_LABEL))
        && own.getName().equals(resourceName(database, tableName(table)))
        && own.getOwnerReferences().stream()
            .noneMatch(owner -> Boolean.TRUE.equals(owner.getController()) && !isDatabase(owner));
  }

  static boolean isAt(LanceTable table, TableUri uri) {
    return DuplicateTables.uriKey(table).equals(uri.toString());
  }

  /** A spec that says only where a table is. */
  static LanceTableSpec specAt(LanceDatabase database, TableUri uri) {
    return spec(database, uri, false, null, List.of());
  }

  static LanceTable create(
      LanceDatabase database,
      FoundTable found,
      @Nullable LocalRef policy,
      List<String> leaseNamespaces) {
    LanceTable table = new LanceTable();
    table.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(database.getMetadata().getNamespace())
            .withName(resourceName(database, found.name()))
            .addToLabels(Api.DATABASE_LABEL, database.getMetadata().getName())
            .addToAnnotations(Api.TABLE_NAME_ANNOTATION, found.name())
            .addToAnnotations(
                database.getSpec().suspend() ? Map.of(Api.SUSPENDED_BY_DATABASE, "true") : Map.of())
            .withOwnerReferences(owner(database))
            // Spares each table a write, and its first lease the wait for it.
            .withFinalizers(Api.PINS_FINALIZER)
            .build());
    table.setSpec(spec(database, found.uri(), found.managedVersioning(), policy, leaseNamespaces));
    return table;
  }

  private static LanceTableSpec spec(
      LanceDatabase database,
      TableUri uri,
      boolean managedVersioning,
      @Nullable LocalRef policy,
      List<String> leaseNamespaces) {
    LanceDatabaseSpec spec = database.getSpec();
    return new LanceTableSpec(
        uri.toString(),
        managedVersioning ? null : policy,
        spec.storage(),
        leaseNamespaces,
        /* tagLeasedVersions= */ true,
        List.of(),
        managedVersioning
            ? AutoCleanup.WARN
            : requireNonNullElse(spec.autoCleanup(), AutoCleanup.WARN),
        spec.suspend(),
        managedVersioning);
  }

  /**
   * What brings a LanceTable in line with its database.
   *
   * @param listed null if the last listing does not have the table
   */
  static Patch patch(
      LanceDatabase database,
      LanceTable table,
      @Nullable FoundTable listed,
      @Nullable LocalRef policy,
      List<String> leaseNamespaces) {
    LanceDatabaseSpec wanted = database.getSpec();
    LanceTableSpec spec = table.getSpec();
    Patch patch = new Patch(new HashMap<>(), new HashMap<>());
    // Only a catalog can tell. In a directory, it is for a person to say.
    boolean managed =
        (listed == null || wanted.catalog() == null)
            ? spec.managedVersioning()
            : listed.managedVersioning();
    if (managed != spec.managedVersioning()) {
      patch.spec().put("managedVersioning", managed);
    }
    LocalRef policyRef = managed ? null : policy;
    if (!Objects.equals(spec.policyRef(), policyRef)) {
      patch.spec().put("policyRef", orRemove(policyRef));
    }
    LanceTableSpec.Storage storage = wanted.storage();
    if (!spec.storage().equals(storage)) {
      patch
          .spec()
          .put(
              "storage",
              Map.of(
                  "secretRef",
                  orRemove(storage.secretRef()),
                  "endpoint",
                  orRemove(storage.endpoint()),
                  "region",
                  orRemove(storage.region()),
                  "options",
                  replacing(spec.storage().options(), storage.options())));
    }
    if (!spec.leaseNamespaces().equals(leaseNamespaces)) {
      patch.spec().put("leaseNamespaces", leaseNamespaces);
    }
    AutoCleanup autoCleanup = managed ? AutoCleanup.WARN : wanted.autoCleanup();
    if (autoCleanup != null && autoCleanup != spec.autoCleanup()) {
      patch.spec().put("autoCleanup", autoCleanup);
    }
    if (wanted.suspend()
        ? !spec.suspend()
        : table.getMetadata().getAnnotations().containsKey(Api.SUSPENDED_BY_DATABASE)) {
      patch.spec().put("suspend", wanted.suspend());
      patch
          .metadata()
          .put(
              "annotations",
              Map.of(Api.SUSPENDED_BY_DATABASE, orRemove(wanted.suspend() ? "true" : null)));
    }
    if (!table.hasOwnerReferenceFor(database)) {
      Stream<OwnerReference> others =
          table.getMetadata().getOwnerReferences().stream().filter(owner -> !isDatabase(owner));
      patch
          .metadata()
          .put("ownerReferences", Stream.concat(others, Stream.of(owner(database))).toList());
    }
    return patch;
  }

  private static Object orRemove(@Nullable Object value) {
    return value == null ? NullNode.getInstance() : value;
  }

  /** A merge patch keeps the keys that it does not mention. */
  private static Object replacing(
      @Nullable Map<String, String> old, @Nullable Map<String, String> wanted) {
    if (old == null || wanted == null) {
      return orRemove(wanted);
    }
    Map<String, Object> patch = new HashMap<>(wanted);
    old.keySet().forEach(key -> patch.put(key, orRemove(wanted.get(key))));
    return patch;
  }

  private static OwnerReference owner(LanceDatabase database) {
    return new OwnerReferenceBuilder()
        .withApiVersion(database.getApiVersion())
        .withKind(database.getKind())
        .withName(database.getMetadata().getName())
        .withUid(database.getMetadata().getUid())
        .withController(true)
        .build();
  }

  private static boolean isDatabase(OwnerReference owner) {
    return owner.getKind().equals(HasMetadata.getKind(LanceDatabase.class));
  }
}

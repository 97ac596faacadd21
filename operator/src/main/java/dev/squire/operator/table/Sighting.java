package dev.squire.operator.table;

import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.operator.storage.Connection;
import java.util.List;
import java.util.Map;

/** A table's main branch at one moment. */
record Sighting(
    String location,
    long latestVersion,
    long versionCount,
    long fragmentCount,
    long rowCount,
    Map<String, String> autoCleanup) {
  static Sighting of(Connection connection) {
    Table table = connection.table();
    List<ManifestFile> versions = table.versions(VersionId.MAIN);
    Manifest head = table.read(versions.get(versions.size() - 1));
    return new Sighting(
        connection.destination().location(),
        head.file().id().number(),
        versions.size(),
        head.fragmentCount(),
        head.rowCount(),
        head.autoCleanup());
  }
}

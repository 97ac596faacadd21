package dev.squire.ledger;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.store.Documents;
import dev.squire.store.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Says that some versions are about to go. See {@link Announcement} for its owner's side. */
public record Notice(StoredObject object, String tableId, Set<VersionId> versions) {
  static final String DIRECTORY = "_squire/notices/";

  /** Its owner starts no delete later than this after writing it. */
  static final Duration OWNER_LIMIT = Duration.ofMinutes(10);

  /** The protocol's one timing assumption: no delete lands an hour after it was started. */
  public static final Duration LIFETIME = OWNER_LIMIT.plusHours(1);

  public static String key(String runId) {
    return DIRECTORY + runId + ".json";
  }

  public static List<StoredObject> list(Ledger ledger) {
    return ledger.list(DIRECTORY);
  }

  /** Reads those that have not lapsed. One that has gone meanwhile was finished by its owner. */
  public static List<Notice> readStanding(Table table, List<StoredObject> listed, Instant now) {
    Ledger ledger = new Ledger(table);
    return listed.stream()
        .filter(object -> !object.hasAged(LIFETIME, now))
        .flatMap(
            object ->
                table
                    .store()
                    .readListed(object.key(), key -> ledger.read(key, json -> decode(object, json)))
                    .stream())
        .toList();
  }

  static void encode(Collection<ManifestFile> manifests, JsonObject json) {
    JsonArray entries = new JsonArray();
    for (ManifestFile manifest : manifests) {
      JsonObject entry = new JsonObject();
      entry.addProperty("branch", manifest.id().branch());
      entry.addProperty("version", manifest.number());
      entry.addProperty("etag", manifest.object().etag());
      entries.add(entry);
    }
    json.add("versions", entries);
  }

  private static Notice decode(StoredObject object, JsonObject json) {
    Set<VersionId> versions = new TreeSet<>();
    for (JsonElement element : json.getAsJsonArray("versions")) {
      JsonObject entry = element.getAsJsonObject();
      versions.add(
          new VersionId(
              Documents.text(entry, "branch").orElseThrow(), Documents.unsigned(entry, "version")));
    }
    return new Notice(object, Ledger.tableIdOf(json), versions);
  }
}

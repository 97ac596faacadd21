package dev.squire.cleanup;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.squire.lance.Table;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.store.Documents;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The stored list of files that a run has yet to delete, from which a later run finishes its work.
 * It is proof that they were once committed, never that they may go: manifests decide that.
 *
 * @param heads the head of each branch when the files were last seen to be unneeded
 */
record Sweep(String key, String tableId, Map<String, Long> heads, List<Entry> entries) {
  /** Keeps the record readable. Files past it that a run leaves behind go as orphans. */
  static final int MAX_ENTRIES = 500_000;

  static final String DIRECTORY = "_squire/sweeps/";

  /**
   * @param unneededSince since when no manifest has needed it; null while one may
   */
  record Entry(String key, String etag, @Nullable Instant unneededSince) {}

  static String key(String runId) {
    return DIRECTORY + runId + ".json";
  }

  String noticeKey() {
    return Notice.key(key.substring(DIRECTORY.length()).replaceFirst("\\.json$", ""));
  }

  static List<Sweep> readAll(Table table) {
    Ledger ledger = new Ledger(table);
    return ledger.list(DIRECTORY).stream()
        .flatMap(object -> ledger.read(object.key(), json -> decode(object.key(), json)).stream())
        .toList();
  }

  void write(Ledger ledger) {
    ledger.requireSameTable(tableId);
    ledger.write(key, tableId, this::encode);
  }

  private void encode(JsonObject json) {
    JsonObject branches = new JsonObject();
    heads.forEach(branches::addProperty);
    json.add("heads", branches);
    JsonArray files = new JsonArray();
    for (Entry entry : entries) {
      JsonObject file = new JsonObject();
      file.addProperty("key", entry.key());
      file.addProperty("etag", entry.etag());
      if (entry.unneededSince() != null) {
        file.addProperty("unneededSince", entry.unneededSince().toString());
      }
      files.add(file);
    }
    json.add("files", files);
  }

  private static Sweep decode(String key, JsonObject json) {
    JsonObject branches = json.getAsJsonObject("heads");
    Map<String, Long> heads = new TreeMap<>();
    branches.keySet().forEach(branch -> heads.put(branch, Documents.unsigned(branches, branch)));
    List<Entry> entries = new ArrayList<>();
    for (JsonElement element : json.getAsJsonArray("files")) {
      JsonObject file = element.getAsJsonObject();
      entries.add(
          new Entry(
              Documents.text(file, "key").orElseThrow(),
              Documents.text(file, "etag").orElseThrow(),
              Documents.text(file, "unneededSince").map(Instant::parse).orElse(null)));
    }
    return new Sweep(key, Ledger.tableIdOf(json), heads, entries);
  }
}

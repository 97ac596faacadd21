package dev.squire.ledger;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.RefusedException;
import dev.squire.json.Json;
import dev.squire.json.JsonText;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.lance.VersionId;
import dev.squire.store.Documents;
import dev.squire.store.KeyRange;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoredObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A table's {@code _squire/} directory. Everything in it carries a format number and the table's
 * id, which stops work that a drop has overtaken. The id can be lost or copied, so it voids only
 * what would let data go: never a pin or a notice.
 */
public final class Ledger {
  public static final int FORMAT = 1;
  public static final String DIRECTORY = "_squire/";
  public static final String IDENTITY = "_squire/table.json";

  private static final String CLOCK = "_squire/clock.json";
  private static final int SPARE_CLOCKS = 16;
  private static final int CLOCKS_TRIED = 4;
  private static final int MAX_BYTES = 256 << 20;
  private static final Pattern TABLE_ID = Pattern.compile("[0-9a-f]{16}");

  private final Table table;
  private final ObjectStore store;

  public Ledger(Table table) {
    this.table = table;
    this.store = table.store();
  }

  /** Empty until something has been written here. */
  public Optional<String> tableId() {
    return read(IDENTITY, Ledger::tableIdOf);
  }

  /**
   * The table's id, made up if it has none yet.
   *
   * @throws NoTableException if there is no table: an object here would make LanceDB list a ghost
   */
  public String establish() {
    return establish(() -> table.versions(VersionId.MAIN));
  }

  /** As {@link #establish()}, with no listing while this manifest of the table is still there. */
  public String establish(ManifestFile seen) {
    return establish(
        () -> {
          if (store.stat(seen.key()).isEmpty()) {
            table.versions(VersionId.MAIN);
          }
        });
  }

  private String establish(Runnable requireTable) {
    Optional<String> existing = tableId();
    if (existing.isPresent()) {
      return existing.get();
    }
    requireTable.run();
    String proposed = table.environment().newId().substring(0, 16);
    return create(IDENTITY, proposed, json -> {})
        ? proposed
        : tableId().orElseThrow(this::replaced);
  }

  /**
   * @throws RefusedException if the table has been dropped since it had this id
   */
  public void requireSameTable(String tableId) {
    if (!tableId().equals(Optional.of(tableId))) {
      throw replaced();
    }
  }

  /**
   * Tries to create an object that exists, with the content that it has: nothing but the id.
   *
   * @throws RefusedException if the store allows that, and so would let a commit replace a writer's
   */
  public void requireConditionalWrites(String key, String tableId) {
    boolean mayHaveBeenAbsent = create(key, tableId, json -> {});
    if (mayHaveBeenAbsent && create(key, tableId, json -> {})) {
      throw new RefusedException(
          "ConditionalWriteIgnored",
          "The store of %s ignores If-None-Match, so a commit could replace a writer's. Upgrade the store, or go round the proxy that drops that header. Cleanup works without it, unless it collects a MemWAL."
              .formatted(store.uri()));
    }
  }

  /** The store's clock: the modification time of an object that this call writes. */
  public Instant now(String tableId) {
    requireSameTable(tableId);
    return store
        .stat(writeAClock(document(FORMAT, tableId, json -> {})))
        .map(StoredObject::modified)
        .orElseThrow(
            () ->
                new RefusedException(
                    "StoreClockUnknown",
                    "The store gives no modification time for a new object, so no age can be judged. Use a store or mount that keeps times."));
  }

  /**
   * Returns the key that it wrote. Some stores take one write a second to a key, and then it turns
   * to a spare one. Reading the busy key would not do: a time from before this call would shorten
   * the waits that are counted from it.
   */
  private String writeAClock(byte[] content) {
    String key = CLOCK;
    for (int tried = 0; tried < CLOCKS_TRIED; tried++) {
      if (store.tryPut(key, content)) {
        return key;
      }
      key = DIRECTORY + "clock." + table.environment().random().nextInt(SPARE_CLOCKS) + ".json";
    }
    store.put(key, content);
    return key;
  }

  public void write(String key, String tableId, Consumer<ObjectNode> content) {
    write(key, FORMAT, tableId, content);
  }

  /** For an object that a release which knows only {@link #FORMAT} must refuse. */
  public void write(String key, int format, String tableId, Consumer<ObjectNode> content) {
    store.put(key, document(format, tableId, content));
  }

  /** As {@link #write}, unless the object exists. Returns whether it did. */
  public boolean create(String key, String tableId, Consumer<ObjectNode> content) {
    return store.create(key, document(FORMAT, tableId, content));
  }

  /** Empty if the object is gone. It must be one that protects nothing. */
  public <T> Optional<T> read(String key, Function<ObjectNode, T> decode) {
    return read(key, decode, "Delete that one file, which protects no version.");
  }

  /**
   * @param cure what a person can do if it is damaged
   */
  public <T> Optional<T> read(String key, Function<ObjectNode, T> decode, String cure) {
    return read(key, FORMAT, decode, cure);
  }

  /** For an object that has a format of its own. */
  public <T> Optional<T> read(String key, int format, Function<ObjectNode, T> decode, String cure) {
    return Documents.read(
        store,
        key,
        MAX_BYTES,
        json -> {
          if (Documents.unsigned(json, "format") != format) {
            throw newerFormat(key);
          }
          return decode.apply(json);
        },
        cure);
  }

  public static String tableIdOf(ObjectNode json) {
    return Documents.text(json, "table")
        .filter(TABLE_ID.asMatchPredicate())
        .orElseThrow(() -> new IllegalArgumentException("it has no table id"));
  }

  /** The objects of one of the ledger's directories, without what file browsers leave there. */
  public List<StoredObject> list(String directory) {
    return visible(store.list(directory));
  }

  /** As {@link #list(String)}, for a part of a directory. */
  public List<StoredObject> list(KeyRange range) {
    return visible(store.list(range));
  }

  private static List<StoredObject> visible(List<StoredObject> objects) {
    return objects.stream()
        .filter(object -> !object.key().contains("/."))
        .sorted(comparing(StoredObject::key))
        .toList();
  }

  public static RefusedException newerFormat(String key) {
    return new RefusedException(
        "UnknownLedgerFormat",
        key + " is not in a format that this Squire knows. Upgrade to the release that wrote it.");
  }

  public RefusedException replaced() {
    return new RefusedException(
        "TableReplaced",
        "%s was dropped or replaced while Squire worked on it. Run again.".formatted(store.uri()));
  }

  private static byte[] document(int format, String tableId, Consumer<ObjectNode> content) {
    ObjectNode json = Json.object("format", format, "table", tableId);
    content.accept(json);
    return JsonText.bytes(json);
  }
}

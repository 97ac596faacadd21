package dev.squire.e2e.support;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A table as one release of Lance sees it. Each call opens it afresh, unless it is {@link #held}.
 */
public final class LanceData {

  private final Lance.Driver driver;
  private final Place place;
  private final Map<String, Object> view;

  LanceData(Lance.Driver driver, Place place) {
    this(driver, place, Map.of("uri", place.uri(), "branch", "main"));
  }

  private LanceData(Lance.Driver driver, Place place, Map<String, Object> view) {
    this.driver = driver;
    this.place = place;
    this.view = view;
  }

  public Place place() {
    return place;
  }

  public LanceData onBranch(String branch) {
    return with("branch", branch);
  }

  public LanceData atVersion(Number version) {
    return with("version", version);
  }

  /** Opens it now and keeps that handle, as a long-running writer does. */
  public LanceData held() {
    return with("handle", UUID.randomUUID().toString()).perform("open", Map.of());
  }

  /** Options: oldNames, stableRowIds, blobs (13 and newest), rowsPerFragment (pylance only). */
  public LanceData create(int rows, Map<String, Object> options) {
    Map<String, Object> arguments = new HashMap<>(options);
    arguments.putAll(Map.of("from", 0, "count", rows));
    return perform("create", arguments);
  }

  public LanceData append(int firstId, int rows) {
    return perform("append", Map.of("from", firstId, "count", rows));
  }

  /** One commit for each of the ids. */
  public LanceData appendOneByOne(int firstId, int rows) {
    IntStream.range(firstId, firstId + rows).forEach(id -> append(id, 1));
    return this;
  }

  public LanceData overwrite(int firstId, int rows) {
    return perform("overwrite", Map.of("from", firstId, "count", rows));
  }

  public LanceData delete(String where) {
    return perform("delete", Map.of("where", where));
  }

  /** Sets the label of the rows with the ids in this range. */
  public LanceData update(int firstId, int rows) {
    String where = "id >= %d AND id < %d".formatted(firstId, firstId + rows);
    return perform("update", Map.of("where", where, "from", firstId, "count", rows));
  }

  /** BTREE, BITMAP or IVF_PQ; in 13 also FULL_TEXT, HNSW_SQ, IVF_FLAT and IVF_RQ. */
  public LanceData index(String kind) {
    return perform("index", Map.of("kind", kind));
  }

  public LanceData compact() {
    return perform("compact", Map.of());
  }

  /** Lance's own cleanup, keeping only the head. */
  public LanceData cleanup() {
    return perform("cleanup", Map.of());
  }

  /** Commits the version in view as the new head. */
  public LanceData restore() {
    return perform("restore", Map.of());
  }

  public LanceData tag(String name) {
    return perform("tag", Map.of("name", name));
  }

  /** Forks from the version in view, and returns the new branch. */
  public LanceData branch(String name) {
    perform("branch", Map.of("name", name));
    return new LanceData(driver, place).onBranch(name);
  }

  /** Adds to the table's config. Not in 13. */
  public LanceData config(Map<String, String> config) {
    return perform("config", Map.of("config", config));
  }

  public long version() {
    return ask("version", Map.of()).asLong();
  }

  /** A full scan: one sorted line for each row. */
  public List<String> read() {
    return lines(ask("read", Map.of()));
  }

  /** The answers to filters and searches, which go through the indexes that there are. */
  public List<String> query() {
    return lines(ask("query", Map.of()));
  }

  /** For what only one release can do; the scripts in {@code src/test/writers} list it. */
  public LanceData perform(String operation, Map<String, Object> arguments) {
    ask(operation, arguments);
    return this;
  }

  public JsonNode ask(String operation, Map<String, Object> arguments) {
    Map<String, Object> request = new HashMap<>(view);
    request.putAll(arguments);
    request.put("op", operation);
    return driver.ask(TestJson.tree(request));
  }

  /** Ends the process that {@link Lance#separatelyAt} started, even in the middle of a call. */
  public void kill() {
    ((ScriptDriver) driver).kill();
  }

  private LanceData with(String key, Object value) {
    Map<String, Object> changed = new HashMap<>(view);
    changed.put(key, value);
    return new LanceData(driver, place, changed);
  }

  private static List<String> lines(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }
}

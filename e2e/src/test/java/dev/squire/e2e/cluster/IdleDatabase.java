package dev.squire.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.Digests;
import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.TestJson;
import dev.squire.ledger.Ledger;
import dev.squire.naming.TableNames;
import dev.squire.pin.Pin;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * The tables t0, t1 and so on of the LanceDatabase "db": copies of one real table, last written a
 * day ago. It also copies a LanceTable and a granted lease that the operator has made, straight
 * into etcd and MinIO's directory, since two cores take long to make 10,000 through the servers.
 */
final class IdleDatabase {
  static final String ROOT = "s3://" + Minio.BUCKET + "/idle";

  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private final ControlPlane controlPlane;
  private final TestNamespace namespace;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  IdleDatabase(ControlPlane controlPlane, TestNamespace namespace, int tables) {
    this.controlPlane = controlPlane;
    this.namespace = namespace;
    List<String> keys = upload(Tables.withVersions(Place.onDisk(), 1).place());
    for (int table = 1; table < tables; table++) {
      for (String key : keys) {
        link(key, table, key);
      }
    }
  }

  /** That of its LanceTable. */
  static String nameOf(int table) {
    return TableNames.inDatabase("db", "t" + table);
  }

  /** Gives these tables LanceTables like that of t1. */
  void copyLanceTables(int from, int to) {
    LanceTable original = namespace.get(LanceTable.class, nameOf(1));
    String stored = stored(original);
    assertThat(original.getStatus().location()).isEqualTo(location(1));
    put(
        original,
        from,
        to,
        IdleDatabase::nameOf,
        table ->
            stored
                .replace(nameOf(1), nameOf(table))
                .replace(original.getMetadata().getUid(), uid(nameOf(table)))
                .replace(location(1), location(table))
                .replace("/t1.lance", "/t" + table + ".lance")
                .replace("\"t1\"", "\"t" + table + "\""));
  }

  /**
   * Adds leases like l0 on t0, each with its pin and its tag.
   *
   * @param tableOf gives a lease's table, whose LanceTable must be a copy
   */
  void copyLeases(int from, int to, IntUnaryOperator tableOf) {
    ReaderLease original = namespace.get(ReaderLease.class, "l0");
    String stored = stored(original);
    Pin pin = original.getStatus().pin().flatMap(Pin::fromKey).orElseThrow();
    put(
        original,
        from,
        to,
        lease -> "l" + lease,
        lease -> {
          int table = tableOf.applyAsInt(lease);
          String uid = uid("l" + lease);
          Pin copy =
              new Pin(
                  Digests.hex(uid, 32),
                  pin.tableId(),
                  pin.version(),
                  false,
                  uid(nameOf(table)),
                  uid,
                  null);
          link(Ledger.IDENTITY, table, Ledger.IDENTITY);
          link(pin.key(), table, copy.key());
          link(tagOf(pin), table, tagOf(copy));
          return stored
              .replace(pin.key(), copy.key())
              .replace(pin.holder(), uid)
              .replace("\"l0\"", "\"l" + lease + "\"")
              .replace(nameOf(0), nameOf(table))
              .replace("/t0.lance", "/t" + table + ".lance");
        });
  }

  private static List<String> upload(Place table) {
    String written = Instant.now().minus(Duration.ofDays(1)).toString();
    List<String> keys = List.copyOf(table.objects().keySet());
    for (String key : keys) {
      Minio.get()
          .client()
          .putObject(
              request ->
                  request
                      .bucket(Minio.BUCKET)
                      .key("idle/t0.lance/" + key)
                      .overrideConfiguration(
                          with -> with.putHeader("X-Minio-Source-Mtime", written)),
              RequestBody.fromFile(table.path().resolve(key)));
    }
    return keys;
  }

  /** Copies an object of t0. MinIO keeps a small one in a single file, and has no other index. */
  private static void link(String key, int table, String copy) {
    Path directory = Minio.get().directory().resolve(Minio.BUCKET).resolve("idle");
    Path link = directory.resolve("t" + table + ".lance").resolve(copy).resolve("xl.meta");
    try {
      if (!Files.exists(link)) {
        Files.createDirectories(link.getParent());
        Files.createLink(link, directory.resolve("t0.lance").resolve(key).resolve("xl.meta"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String stored(HasMetadata resource) {
    ObjectNode json = JSON.convertValue(resource, ObjectNode.class);
    json.withObjectProperty("metadata").remove("resourceVersion");
    return json.toString();
  }

  /** One by one: a watch that resumes would skip objects that share a revision. */
  private void put(
      HasMetadata like, int from, int to, IntFunction<String> name, IntFunction<String> json) {
    String prefix =
        "/registry/squire.dev/%s/%s/"
            .formatted(HasMetadata.getPlural(like.getClass()), namespace.name());
    URI endpoint = controlPlane.etcd().resolve("/v3/kv/put");
    for (int n = from; n < to; n++) {
      String put =
          TestJson.write(
              Map.of("key", base64(prefix + name.apply(n)), "value", base64(json.apply(n))));
      HttpRequest request =
          HttpRequest.newBuilder(endpoint).POST(HttpRequest.BodyPublishers.ofString(put)).build();
      assertThat(http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body())
          .contains("revision");
    }
  }

  private static String location(int table) {
    return Digests.hex(
        "%s %s/t%d.lance".formatted(Minio.get().endpoint().getAuthority(), ROOT, table), 24);
  }

  private static String tagOf(Pin pin) {
    return "_refs/tags/squire-pin-" + pin.id() + ".json";
  }

  private static String uid(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}

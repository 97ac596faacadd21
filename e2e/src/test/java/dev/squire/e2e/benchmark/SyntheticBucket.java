package dev.squire.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A bucket on loopback that can be listed and read as S3 is, after 20 ms. It stands in for MinIO,
 * which would take hours to be given a million objects. Only manifests have content.
 */
final class SyntheticBucket implements AutoCloseable {
  static final String TABLE = "s3://bench/t.lance";

  private static final Duration LATENCY = Duration.ofMillis(20);
  private static final String ENTRY =
      "<Contents><Key>%s</Key><LastModified>%s</LastModified><ETag>&quot;%032x&quot;</ETag><Size>%d</Size><StorageClass>STANDARD</StorageClass></Contents>";

  /**
   * @param entry as a listing shows it, made ahead so that the server takes little of the CPU
   */
  private record Stored(ByteString entry, ByteString content) {}

  private final NavigableMap<String, Stored> objects = new TreeMap<>();
  private final String written =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter().format(Instant.now());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong bytesRead = new AtomicLong();
  private final HttpServer server;

  SyntheticBucket() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    server.setExecutor(threads);
    server.createContext("/bench", this::answer);
    server.start();
  }

  /** Only before the first request. */
  void put(String key, byte[] content) {
    String name = "t.lance/" + key;
    String entry = ENTRY.formatted(name, written, key.hashCode(), content.length);
    Stored stored =
        new Stored(
            ByteString.copyFromUtf8(entry),
            key.startsWith("_versions/") ? ByteString.copyFrom(content) : ByteString.EMPTY);
    synchronized (objects) {
      objects.put(name, stored);
    }
  }

  Map<String, String> variables() {
    return Map.of(
        "AWS_ENDPOINT_URL", "http://127.0.0.1:" + server.getAddress().getPort(),
        "AWS_REGION", "us-east-1",
        "AWS_ACCESS_KEY_ID", "none",
        "AWS_SECRET_ACCESS_KEY", "none",
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  /** These figures, with the requests since the last call. */
  Figures counted(Figures timed) {
    return new Figures(
        timed.seconds(),
        requests.getAndSet(0),
        bytesRead.getAndSet(0),
        timed.peakBytes(),
        timed.outcome());
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.incrementAndGet();
      Thread.sleep(LATENCY.toMillis());
      String key = exchange.getRequestURI().getPath().replaceFirst("^/bench/?", "");
      Stored stored = objects.get(key);
      if (!exchange.getRequestMethod().equals("GET")) {
        exchange.sendResponseHeaders(stored == null ? 404 : 501, -1);
      } else if (key.isEmpty()) {
        send(exchange, 200, page(parameters(exchange.getRequestURI().getRawQuery())));
      } else if (stored == null) {
        send(exchange, 404, "<Error><Code>NoSuchKey</Code></Error>".getBytes(UTF_8));
      } else {
        String[] range = exchange.getRequestHeaders().getFirst("Range").split("[=-]", -1);
        int end = (int) Math.min(stored.content().size(), Long.parseLong(range[2]) + 1);
        send(
            exchange,
            206,
            stored.content().substring(Integer.parseInt(range[1]), end).toByteArray());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private byte[] page(Map<String, String> query) throws IOException {
    String prefix = Objects.requireNonNull(query.get("prefix"));
    String after = query.getOrDefault("continuation-token", query.getOrDefault("start-after", ""));
    int room = Integer.parseInt(query.getOrDefault("max-keys", "1000"));
    ByteArrayOutputStream xml = new ByteArrayOutputStream(1 << 18);
    xml.writeBytes("<ListBucketResult><EncodingType>url</EncodingType>".getBytes(UTF_8));
    String end = "<IsTruncated>false</IsTruncated>";
    for (Map.Entry<String, Stored> object :
        objects.tailMap(after.compareTo(prefix) > 0 ? after : prefix, false).entrySet()) {
      if (!object.getKey().startsWith(prefix)) {
        break;
      }
      if (room-- == 0) {
        end =
            "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>"
                .formatted(after);
        break;
      }
      object.getValue().entry().writeTo(xml);
      after = object.getKey();
    }
    xml.writeBytes((end + "</ListBucketResult>").getBytes(UTF_8));
    return xml.toByteArray();
  }

  private static Map<String, String> parameters(String query) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      parameters.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
    }
    return parameters;
  }

  private void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    bytesRead.addAndGet(body.length);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}

package dev.squire.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Minio;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the servers and the kernel have counted. None of it is the operator's own word. */
record ServerCounters(Cluster cluster, Operator operator) {
  long storageRequests() {
    try (InputStream body =
        Minio.get().endpoint().resolve("/minio/metrics/v3/api/requests").toURL().openStream()) {
      return sum(new String(body.readAllBytes(), UTF_8), "minio_api_requests_total\\{.*");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Requests to write, turned down or not: to leases' statuses, and to all else that it writes. */
  record Writes(long leases, long others) {}

  /** While the benchmark does nothing but renew, these are all the operator's. */
  Writes apiWrites() {
    String metrics = cluster.client().raw("/metrics");
    String writes = "apiserver_request_total\\{(?=.*verb=\"(POST|PUT|PATCH|APPLY|DELETE)\").*";
    return new Writes(
        sum(metrics, writes + "resource=\"readerleases\".*subresource=\"status\".*"),
        sum(
            metrics,
            writes
                + ",resource=\"(lancetables|retentionpolicies|maintenanceruns|events|pods)\".*"));
  }

  /** How many writes a ValidatingAdmissionPolicy has turned down. */
  static long denials(Cluster cluster, String policy) {
    return sum(
        cluster.client().raw("/metrics"),
        "apiserver_validating_admission_policy_check_total\\{.*policy=\"%s\".*".formatted(policy));
  }

  private static long sum(String metrics, String series) {
    return metrics
        .lines()
        .filter(Pattern.compile(series).asMatchPredicate())
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  long residentMiB() {
    return mebibytes(status(), "VmRSS:\\s+(\\d+) kB");
  }

  /** Since the operator last started. */
  long peakResidentMiB() {
    return mebibytes(status(), "VmHWM:\\s+(\\d+) kB");
  }

  long liveHeapMiB() {
    return liveHeapBytes() >> 20;
  }

  /** This forces a full collection. */
  long liveHeapBytes() {
    String jcmd = Path.of(System.getProperty("java.home"), "bin/jcmd").toString();
    String histogram =
        Child.start(new ProcessBuilder(jcmd, String.valueOf(operator.pid()), "GC.class_histogram"))
            .await(Cluster.TIMEOUT)
            .succeeded()
            .out();
    return number(histogram, "Total\\s+\\d+\\s+(\\d+)");
  }

  /** The processor time of each server so far, and of the benchmark itself. */
  Map<String, Duration> processorTimes() {
    Map<String, Duration> times = new TreeMap<>();
    ProcessHandle self = ProcessHandle.current();
    Stream.concat(Stream.of(self), self.descendants())
        .forEach(
            process -> {
              ProcessHandle.Info info = process.info();
              String name =
                  process.equals(self)
                      ? "benchmark"
                      : process.pid() == operator.pid()
                          ? "operator"
                          : info.command().orElse("").replaceFirst(".*/", "");
              if (name.matches("benchmark|operator|etcd|kube-.*|minio")) {
                info.totalCpuDuration().ifPresent(time -> times.put(name, time));
              }
            });
    return times;
  }

  private String status() {
    try {
      return Files.readString(Path.of("/proc/" + operator.pid() + "/status"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long mebibytes(String text, String kibibytes) {
    return number(text, kibibytes) >> 10;
  }

  private static long number(String text, String pattern) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    if (!matcher.find()) {
      throw new AssertionError("No " + pattern + " in " + text);
    }
    return Long.parseLong(matcher.group(1));
  }
}

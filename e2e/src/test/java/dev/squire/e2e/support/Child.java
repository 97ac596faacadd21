package dev.squire.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process that a test has started. It ends with the tests at the latest. */
public final class Child implements AutoCloseable {
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");
  private static final Set<Child> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Child::kill)));
  }

  private final Process process;
  private final Path logs;

  private Child(Process process, Path logs) {
    this.process = process;
    this.logs = logs;
    RUNNING.add(this);
  }

  public static Child start(ProcessBuilder builder) {
    Path logs = Tools.scratch("process");
    builder
        .redirectOutput(logs.resolve("out").toFile())
        .redirectError(logs.resolve("err").toFile());
    try {
      return new Child(builder.start(), logs);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Process process() {
    return process;
  }

  public String out() {
    return log("out");
  }

  public String err() {
    return log("err");
  }

  public Ended await(Duration limit) {
    try {
      if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        kill();
        throw new AssertionError("Still running after " + limit + ":\n" + err());
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    RUNNING.remove(this);
    return new Ended(process.exitValue(), out(), err());
  }

  /** The most memory that it and each of its present descendants have had resident. On Linux. */
  public long peakBytes() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .mapToLong(Child::peakBytes)
        .sum();
  }

  private static long peakBytes(ProcessHandle member) {
    try {
      Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + member.pid() + "/status")));
      return peak.find() ? Long.parseLong(peak.group(1)) << 10 : 0;
    } catch (IOException ended) {
      return 0;
    }
  }

  /** Sends a signal such as {@code STOP}. */
  public void signal(String name) {
    start(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()))
        .await(Duration.ofSeconds(10))
        .succeeded();
  }

  /** Kills it and its descendants, leaving them no time to tidy up. */
  public void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    descendants.forEach(ProcessHandle::destroyForcibly);
    RUNNING.remove(this);
  }

  @Override
  public void close() {
    kill();
  }

  private String log(String name) {
    try {
      return new String(Files.readAllBytes(logs.resolve(name)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

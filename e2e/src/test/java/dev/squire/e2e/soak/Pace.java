package dev.squire.e2e.soak;

import dev.squire.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Keeps this process and its descendants, the store among them, to a share of the processor. All
 * who wait for a turn get it at the same moment, so that a slow soak still has races. Linux only.
 */
final class Pace {
  static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(1);

  private static final double TICKS_PER_SECOND = 100;

  /** After a stall of the machine, no more seconds of processor time than this are made up for. */
  private static final double MOST_CREDIT = 2;

  private final double cores;
  private final long start = System.nanoTime();
  private long sampledAt = start;
  private double lastReading = readSeconds();
  private double used;
  private volatile double credit = MOST_CREDIT;

  Pace(double cores) {
    this.cores = cores;
  }

  /** To be called every {@link #SAMPLE_INTERVAL}. */
  synchronized void sample() {
    long now = System.nanoTime();
    double reading = readSeconds();
    // A process that outlives its killed parent takes its time out of the sum.
    double spent = Math.max(0, reading - lastReading);
    used += spent;
    credit = Math.min(MOST_CREDIT, credit + cores * (now - sampledAt) / 1e9 - spent);
    lastReading = reading;
    sampledAt = now;
  }

  /** Returns false if the deadline comes first. */
  boolean awaitTurn(Instant deadline) {
    while (Instant.now().isBefore(deadline)) {
      if (credit > 0) {
        return true;
      }
      Time.SYSTEM.sleep(Duration.ofMillis(250));
    }
    return false;
  }

  synchronized double averageCores() {
    return used / ((System.nanoTime() - start) / 1e9);
  }

  private static double readSeconds() {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(Stream.of(self), self.descendants()).mapToLong(Pace::ticks).sum()
        / TICKS_PER_SECOND;
  }

  /** With those of its children that have ended, which {@link ProcessHandle.Info} leaves out. */
  private static long ticks(ProcessHandle process) {
    try {
      String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
      String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return Arrays.stream(afterName, 11, 15).mapToLong(Long::parseLong).sum();
    } catch (IOException ended) {
      return 0;
    }
  }
}

package dev.squire.e2e.soak;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Counts what has happened. A violation is printed at once, and the soak goes on. */
final class Tally {
  private final Instant start = Instant.now();
  private final Map<String, Long> counts = new ConcurrentSkipListMap<>();
  private final List<String> violations = new CopyOnWriteArrayList<>();

  void count(String what) {
    count(what, 1);
  }

  void count(String what, long more) {
    counts.merge(what, more, Long::sum);
  }

  long get(String what) {
    return counts.getOrDefault(what, 0L);
  }

  void violation(String message) {
    violations.add(message.lines().findFirst().orElse(""));
    print("VIOLATION: " + message);
  }

  /** The first line of each. */
  List<String> violations() {
    return List.copyOf(violations);
  }

  void print(String line) {
    Duration elapsed = Duration.between(start, Instant.now());
    System.out.printf("Soak %02d:%02d %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), line);
  }

  String summary() {
    return counts.entrySet().stream()
        .map(count -> "%8d  %s".formatted(count.getValue(), count.getKey()))
        .collect(joining("\n"));
  }
}

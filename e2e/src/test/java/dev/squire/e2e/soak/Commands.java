package dev.squire.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Squire;
import dev.squire.pin.ListedPin;
import dev.squire.pin.Pin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Runs commands, and judges how each has ended and which pins it has left. */
final class Commands {
  static final String RUNS = "squire: runs";
  static final String KILLS = "squire: runs that were killed";
  static final String SUCCEEDED = "succeeded";

  /**
   * @param result empty unless it succeeded
   * @param pins those that the caller has to {@link #release}
   */
  record Outcome(Optional<JsonNode> result, List<Pin> pins, Attempt attempt) {}

  private static final Duration REMARKABLY_LONG = Duration.ofMinutes(3);
  private static final Set<String> STORE_FAILURES =
      Set.of(
          "StoreError",
          "StoreUnreadable",
          "EngineFailed",
          "obstacle noncurrent-object",
          "obstacle unfinished-upload");

  private final Map<Command, Integer> usualWrites = new ConcurrentHashMap<>();
  private final Random random;
  private final Tally tally;

  Commands(long seed, Tally tally) {
    this.random = new Random(seed);
    this.tally = tally;
  }

  /** With a disturbance that is chosen at random. */
  Outcome run(Command command, SoakTable table, Object... arguments) {
    return run(Disturbance.choose(random), command, table, arguments);
  }

  /** For a table on which nothing else is at work, so that there is no excuse for a failure. */
  JsonNode require(Command command, SoakTable table, Object... arguments) {
    List<String> words = words(command, table, arguments);
    JsonNode result = Squire.run(words).succeeded().json();
    tally.count(command.counted(command.didWork(result) ? SUCCEEDED : "had nothing to do"));
    return result;
  }

  void release(SoakTable table, List<Pin> pins) {
    pins.forEach(pin -> require(Command.RELEASE_PIN, table, "--release", pin.id()));
  }

  Outcome run(Disturbance disturbance, Command command, SoakTable table, Object... arguments) {
    List<String> words = words(command, table, arguments);
    Attempt attempt = new Attempt(disturbance, usualWrites.getOrDefault(command, 8), random, tally);
    Instant start = Instant.now();
    Ended ended = attempt.run(words);
    Duration took = Duration.between(start, Instant.now());
    if (took.compareTo(REMARKABLY_LONG) > 0) {
      tally.print(
          "%s of %s took %d s and %d requests (disturbance: %s)"
              .formatted(
                  command, table, took.toSeconds(), attempt.requests().count(), disturbance));
    }
    tally.count(RUNS);
    List<Pin> left =
        table.pins().stream()
            .map(ListedPin::pin)
            .filter(pin -> attempt.requests().anyMatch(request -> request.writes(pin.id())))
            .toList();
    Optional<JsonNode> result = Optional.empty();
    if (disturbance == Disturbance.KILL && attempt.wasCutOff()) {
      tally.count(KILLS);
      tally.count(command.counted("killed"));
    } else if (ended.exitCode() == 0) {
      result = Optional.of(ended.json());
      boolean didWork = command.didWork(ended.json());
      tally.count(command.counted(didWork ? SUCCEEDED : "had nothing to do"));
      usualWrites.merge(command, attempt.writes(), (old, now) -> didWork ? now : old);
    } else {
      for (String reason : reasons(ended)) {
        tally.count(command.counted(reason + (attempt.wasCutOff() ? ", in an outage" : "")));
        if (!command.mayLoseRace(reason)
            && !(attempt.wasCutOff() && STORE_FAILURES.contains(reason))) {
          violation("failed with " + reason, words, disturbance, ended);
        }
      }
    }
    // An undo that is refused after it has written keeps the versions pinned.
    if (command.leavesPin() && (result.isPresent() || command == Command.UNDO)) {
      return new Outcome(result, left, attempt);
    }
    if (!left.isEmpty() && !attempt.wasCutOff()) {
      violation("left the pins " + left, words, disturbance, ended);
    }
    abandonOrRelease(command, table, left);
    return new Outcome(result, List.of(), attempt);
  }

  /** A dead command's pin holds cleanup back for minutes, so only a few are left to lapse. */
  private void abandonOrRelease(Command command, SoakTable table, List<Pin> pins) {
    if (!command.leavesPin() && random.nextInt(8) == 0) {
      pins.forEach(pin -> table.abandonedPins.add(pin.id()));
      tally.count("squire: pins left to lapse", pins.size());
    } else {
      release(table, pins);
    }
  }

  private static List<String> words(Command command, SoakTable table, Object... arguments) {
    List<String> output = command == Command.HOLD ? List.of() : List.of("-o", "json");
    return Squire.words(command.words(), table.place, output, List.of(arguments));
  }

  /** That of an error, those of the operations of {@code maintain}, or an erasure's obstacles. */
  private static Set<String> reasons(Ended ended) {
    Set<String> reasons = new TreeSet<>();
    if (!ended.out().isBlank()) {
      JsonNode json = ended.json();
      json.findValues("reason").stream()
          .filter(JsonNode::isTextual)
          .forEach(reason -> reasons.add(reason.asText()));
      if (json.path("tasksLostToWriters").asLong() > 0) {
        reasons.add("CommitConflict");
      }
      json.path("obstacles").forEach(each -> reasons.add("obstacle " + each.get("kind").asText()));
    }
    return reasons.isEmpty() ? Set.of("exit code " + ended.exitCode()) : reasons;
  }

  private void violation(String what, List<String> words, Disturbance disturbance, Ended ended) {
    tally.violation(
        "squire %s %s (disturbance: %s)%n%s%s"
            .formatted(String.join(" ", words), what, disturbance, ended.out(), ended.err()));
  }
}

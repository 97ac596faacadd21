package dev.squire.e2e.soak;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.FaultProxy.Answer;
import dev.squire.e2e.support.FaultProxy.Request;
import dev.squire.e2e.support.Squire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** One run of {@code squire}, behind a proxy that disturbs it and notes its requests. */
final class Attempt {
  private static final Duration OUTAGE = Duration.ofMinutes(1);
  private static final Duration LONGEST_RUN = Duration.ofMinutes(10);

  private final Disturbance disturbance;
  private final int fatalWrite;
  private final boolean fatalWriteLands;
  private final Function<Request, Answer> faults;
  private final CompletableFuture<Child> child = new CompletableFuture<>();
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final AtomicInteger writes = new AtomicInteger();
  private volatile Instant cutOffAt;

  /**
   * @param usualWrites among how many writes a kill or an outage finds its moment
   */
  Attempt(Disturbance disturbance, int usualWrites, Random random, Tally tally) {
    this.disturbance = disturbance;
    fatalWrite = 1 + random.nextInt(Math.max(1, usualWrites));
    fatalWriteLands = random.nextBoolean();
    faults = FaultyStore.occasionalFaults(random.nextLong(), tally);
  }

  /** Returns once none of its requests can land any more. */
  Ended run(List<String> words) {
    try (FaultyStore store = new FaultyStore(this::answer)) {
      if (disturbance != Disturbance.KILL) {
        return Squire.run(store.variables(), words);
      }
      child.complete(Squire.start(store.variables(), words));
      return child.join().await(LONGEST_RUN);
    }
  }

  /** Whether the kill or the outage came before its end. */
  boolean wasCutOff() {
    return cutOffAt != null;
  }

  int writes() {
    return writes.get();
  }

  Stream<Request> requests() {
    return requests.stream();
  }

  private Answer answer(Request request) {
    requests.add(request);
    boolean fatal = FaultyStore.changesSomething(request) && writes.incrementAndGet() == fatalWrite;
    if (disturbance == Disturbance.NONE) {
      return null;
    }
    if (fatal && disturbance != Disturbance.FAULTS) {
      cutOffAt = Instant.now();
      if (disturbance == Disturbance.KILL) {
        child.join().kill();
      }
      return fatalWriteLands ? null : FaultyStore.SERVER_ERROR;
    }
    boolean inOutage =
        disturbance == Disturbance.OUTAGE
            && wasCutOff()
            && Instant.now().isBefore(cutOffAt.plus(OUTAGE));
    return inOutage ? FaultyStore.SERVER_ERROR : faults.apply(request);
  }
}

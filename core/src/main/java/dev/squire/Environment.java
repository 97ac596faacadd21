package dev.squire;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * The sources of time, chance and concurrency, passed in so that a simulation can replace them.
 *
 * @param parallelism how many requests may be in flight; with 1 no thread is started
 */
public record Environment(Time time, RandomGenerator random, int parallelism) {
  private record Fetch<T, R>(T item, Future<R> result) {}

  public static Environment system() {
    return new Environment(Time.SYSTEM, new SecureRandom(), 16);
  }

  /** With no more than this many requests in flight, and at least one. */
  public Environment limitedTo(long atOnce) {
    return new Environment(time, random, (int) Math.max(1, Math.min(parallelism, atOnce)));
  }

  /** 32 hexadecimal digits that are never used again. */
  public String newId() {
    return HexFormat.of().toHexDigits(random.nextLong())
        + HexFormat.of().toHexDigits(random.nextLong());
  }

  /**
   * Runs {@code fetch} for several items at once, and hands the results to {@code consume} in
   * order, on the calling thread. Only a few results are held at a time. The first failure ends it.
   */
  public <T, R> void fetchEach(
      Collection<T> items, Function<T, R> fetch, BiConsumer<T, R> consume) {
    Iterator<T> ahead = items.iterator();
    (items.size() < 2 ? limitedTo(1) : this)
        .fetchAhead(ahead::hasNext, ahead::next, fetch, consume);
  }

  /**
   * As {@link #fetchEach}, for a queue to which {@code consume} may add. What is fetched, and the
   * order of the results, do not depend on which fetch ends first.
   */
  @Internal
  public <T, R> void fetchUntilEmpty(
      Queue<T> queue, Function<T, R> fetch, BiConsumer<T, R> consume) {
    fetchAhead(() -> !queue.isEmpty(), queue::remove, fetch, consume);
  }

  private <T, R> void fetchAhead(
      BooleanSupplier hasNext, Supplier<T> next, Function<T, R> fetch, BiConsumer<T, R> consume) {
    if (parallelism == 1) {
      while (hasNext.getAsBoolean()) {
        T item = next.get();
        consume.accept(item, fetch.apply(item));
      }
      return;
    }
    ExecutorService pool = Executors.newFixedThreadPool(parallelism);
    try {
      Deque<Fetch<T, R>> window = new ArrayDeque<>();
      while (hasNext.getAsBoolean() || !window.isEmpty()) {
        while (hasNext.getAsBoolean() && window.size() < parallelism) {
          T item = next.get();
          window.add(new Fetch<>(item, pool.submit(() -> fetch.apply(item))));
        }
        Fetch<T, R> oldest = window.remove();
        consume.accept(oldest.item(), await(oldest.result()));
      }
    } finally {
      pool.shutdownNow();
    }
  }

  /**
   * As {@link #fetchEach}, for requests that change something. The results come in any order, so a
   * slow one holds up no other. After a failure nothing more is begun, and it is thrown only once
   * the rest have ended, so that none is cut short or lands after the caller has tidied up.
   */
  @Internal
  public <T, R> void changeEach(
      Collection<T> items, Function<T, R> change, BiConsumer<T, R> consume) {
    if (parallelism == 1 || items.size() < 2) {
      items.forEach(item -> consume.accept(item, change.apply(item)));
      return;
    }
    ExecutorService pool = Executors.newFixedThreadPool(parallelism);
    try {
      CompletionService<R> ended = new ExecutorCompletionService<>(pool);
      IdentityHashMap<Future<R>, T> running = new IdentityHashMap<>();
      Iterator<T> waiting = items.iterator();
      Set<RuntimeException> failures = new LinkedHashSet<>();
      do {
        while (failures.isEmpty() && waiting.hasNext() && running.size() < parallelism) {
          T item = waiting.next();
          running.put(ended.submit(() -> change.apply(item)), item);
        }
        Future<R> next = awaitAny(ended);
        try {
          consume.accept(requireNonNull(running.remove(next)), await(next));
        } catch (RuntimeException e) {
          failures.add(e);
        }
      } while (!running.isEmpty() || (failures.isEmpty() && waiting.hasNext()));
      throwFirst(failures);
    } finally {
      pool.shutdownNow();
    }
  }

  /** Runs them at once. Of several failures, that of the first in the list is thrown. */
  @Internal
  public void runAll(List<Runnable> tasks) {
    fetchEach(
        tasks,
        task -> {
          task.run();
          return task;
        },
        (task, done) -> {});
  }

  private static void throwFirst(Set<RuntimeException> failures) {
    Iterator<RuntimeException> each = failures.iterator();
    if (each.hasNext()) {
      RuntimeException first = each.next();
      each.forEachRemaining(first::addSuppressed);
      throw first;
    }
  }

  private static <R> Future<R> awaitAny(CompletionService<R> ended) {
    try {
      return ended.take();
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static SquireException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new SquireException("Interrupted", "Interrupted while waiting for the store.", cause);
  }

  private static <R> R await(Future<R> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    }
  }
}

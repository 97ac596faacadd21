package dev.squire;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** The answers to two questions that were asked at once, since neither has to come first. */
@Internal
public record Both<A, B>(A first, B second) {
  /**
   * If both fail, the first one's failure is thrown. Nothing waits for the second once the first
   * has failed, so it should only read.
   */
  public static <A, B> Both<A, B> of(
      Environment environment, Supplier<A> first, Supplier<B> second) {
    AtomicReference<A> a = new AtomicReference<>();
    AtomicReference<B> b = new AtomicReference<>();
    environment.runAll(List.of(() -> a.set(first.get()), () -> b.set(second.get())));
    return new Both<>(requireNonNull(a.get()), requireNonNull(b.get()));
  }
}

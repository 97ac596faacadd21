package dev.squire.cleanup.plan;

import java.util.AbstractList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Lists that make their items on demand. A million files fit in memory only as packed listings. */
public final class LazyLists {
  private static final class View<T> extends AbstractList<T> implements RandomAccess {
    private final int size;
    private final IntFunction<T> item;

    View(int size, IntFunction<T> item) {
      this.size = size;
      this.item = item;
    }

    @Override
    public T get(int index) {
      return item.apply(Objects.checkIndex(index, size));
    }

    @Override
    public int size() {
      return size;
    }
  }

  private LazyLists() {}

  /** The items for the indexes that are chosen now. */
  public static <T> List<T> of(BitSet chosen, IntFunction<T> item) {
    return of(chosen.stream().toArray(), item);
  }

  public static <T> List<T> of(int[] indexes, IntFunction<T> item) {
    return new View<>(indexes.length, i -> item.apply(indexes[i]));
  }

  public static <T, R> List<R> mapped(List<T> items, Function<T, R> map) {
    return new View<>(items.size(), i -> map.apply(items.get(i)));
  }

  public static <T> List<T> joined(List<T> first, List<T> second) {
    int cut = first.size();
    return new View<>(cut + second.size(), i -> i < cut ? first.get(i) : second.get(i - cut));
  }
}

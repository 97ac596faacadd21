package dev.squire.store;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;

/** Any number of lists, one after another, without a copy of their items. */
final class JoinedList<T> extends AbstractList<T> implements RandomAccess {
  private final List<List<T>> parts;

  /** Where each part starts, and then the size. */
  private final int[] starts;

  JoinedList(List<List<T>> lists) {
    this.parts = lists.stream().filter(list -> !list.isEmpty()).toList();
    this.starts = new int[parts.size() + 1];
    for (int part = 0; part < parts.size(); part++) {
      starts[part + 1] = starts[part] + parts.get(part).size();
    }
  }

  @Override
  public T get(int index) {
    int found = Arrays.binarySearch(starts, Objects.checkIndex(index, size()));
    int part = found >= 0 ? found : -found - 2;
    return parts.get(part).get(index - starts[part]);
  }

  @Override
  public int size() {
    return starts[parts.size()];
  }
}

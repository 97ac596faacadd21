package dev.squire.store;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Guesses where the keys after a page lie. Lance's names count in binary, decimal or hexadecimal
 * digits, so it takes the page's last key for a number in the digits that vary within the page, and
 * rounds that up. After {@code 0010110} come {@code 0011}, {@code 01} and {@code 1}.
 */
final class SplitKeys {
  private SplitKeys() {}

  /**
   * Ascending, ever further apart, and all above the page's last key.
   *
   * @param fixed how many characters all keys of the listing share
   */
  static List<String> after(List<StoredObject> page, int fixed) {
    if (page.isEmpty()) {
      return List.of();
    }
    String middle = page.get(page.size() / 2).key();
    String last = page.get(page.size() - 1).key();
    // By halves, since a carry in one of them changes digits that are otherwise steady.
    int steady = Math.max(sharedLength(page.get(0).key(), middle), sharedLength(middle, last));
    BitSet digits = new BitSet();
    for (StoredObject object : page) {
      String key = object.key();
      for (int at = steady; at < Math.min(key.length(), steady + 2); at++) {
        if (key.charAt(at) <= 'z' && Character.isLetterOrDigit(key.charAt(at))) {
          digits.set(key.charAt(at));
        }
      }
    }
    List<String> keys = new ArrayList<>();
    for (int at = Math.min(steady, last.length()) - 1; at >= fixed; at--) {
      char digit = last.charAt(at);
      if (digits.get(digit)) {
        String prefix = last.substring(0, at);
        digits.stream().filter(up -> up > digit).forEach(up -> keys.add(prefix + (char) up));
      }
    }
    return keys;
  }

  private static int sharedLength(String one, String other) {
    int end = 0;
    while (end < Math.min(one.length(), other.length()) && one.charAt(end) == other.charAt(end)) {
      end++;
    }
    return end;
  }
}

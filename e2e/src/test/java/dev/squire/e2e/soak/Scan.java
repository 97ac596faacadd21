package dev.squire.e2e.soak;

import dev.squire.e2e.support.LanceData;
import java.util.BitSet;
import java.util.List;

/**
 * What a full scan has found, by id.
 *
 * @param mislabelled rows whose label is neither their first nor that of an update
 */
record Scan(BitSet ids, BitSet updated, BitSet doubled, BitSet mislabelled) {
  /** From the lines of {@link LanceData#read}. */
  static Scan of(List<String> lines) {
    Scan scan = new Scan(new BitSet(), new BitSet(), new BitSet(), new BitSet());
    for (String line : lines) {
      String[] values = line.split(" ", 2);
      int id = Integer.parseInt(values[0]);
      scan.doubled.set(id, scan.ids.get(id));
      scan.ids.set(id);
      if (values[1].equals("updated")) {
        scan.updated.set(id);
      } else if (!values[1].equals("label" + id % 7)) {
        scan.mislabelled.set(id);
      }
    }
    return scan;
  }
}

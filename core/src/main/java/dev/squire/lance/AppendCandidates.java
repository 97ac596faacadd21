package dev.squire.lance;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The manifests that, for all that a listing shows, may lie inside an {@link AppendRun}.
 *
 * @param others all the rest, in order
 * @param before for some of the others, the candidates that lead up to it
 */
record AppendCandidates(List<ManifestFile> others, Map<ManifestFile, List<ManifestFile>> before) {
  /** Fewer bytes cost little more than the request for them. */
  private static final int LEAST_BYTES = 64 << 10;

  /** One commit that is no append has all of its run read whole, so runs are kept short. */
  private static final int MOST_IN_A_ROW = 31;

  static AppendCandidates among(List<ManifestFile> files) {
    List<ManifestFile> others = new ArrayList<>();
    Map<ManifestFile, List<ManifestFile>> before = new HashMap<>();
    int start = 0;
    for (int i = 0; i < files.size(); i++) {
      boolean candidate =
          i > 0
              && i + 1 < files.size()
              && i - start < MOST_IN_A_ROW
              && mayBeAppend(files.get(i - 1), files.get(i))
              && mayBeAppend(files.get(i), files.get(i + 1));
      if (!candidate) {
        others.add(files.get(i));
        if (start < i) {
          before.put(files.get(i), files.subList(start, i));
        }
        start = i + 1;
      }
    }
    return new AppendCandidates(others, before);
  }

  /** A manifest that is younger than the next is not the one from which that was made. */
  static boolean mayBeAppend(ManifestFile before, ManifestFile after) {
    Instant earlier = before.object().modified();
    Instant later = after.object().modified();
    return before.kind() == ManifestFile.Kind.ATTACHED
        && after.kind() == ManifestFile.Kind.ATTACHED
        && before.root().equals(after.root())
        && before.number() + 1 == after.number()
        && before.object().size() >= LEAST_BYTES
        && before.object().size() < after.object().size()
        && earlier != null
        && later != null
        && !later.isBefore(earlier);
  }
}

package dev.squire.lance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.squire.store.ObjectStore;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The note in which Lance may keep the number of a branch's head. Lance probes upward from it and
 * takes the first gap for the end of history. A hint below a gap would make writers commit into it,
 * where nobody ever sees their work.
 */
public final class VersionHint {
  private static final int MAX_BYTES = 1024;
  private static final Pattern CONTENT =
      Pattern.compile("\\s*\\{\\s*\"version\"\\s*:\\s*(\\d{1,18})\\s*}\\s*");

  private VersionHint() {}

  /** After a commit, if the root has a hint, since Lance's own cleanup may open a gap above it. */
  public static void advance(ObjectStore store, String root, long head) {
    if (exists(store, root)) {
      write(store, root, head);
    }
  }

  public static boolean exists(ObjectStore store, String root) {
    return store.stat(root + DirectoryLayout.VERSION_HINT).isPresent();
  }

  /** As {@link #advance}, for a caller that has just seen that the hint exists. */
  public static void write(ObjectStore store, String root, long head) {
    store.put(root + DirectoryLayout.VERSION_HINT, ("{\"version\":" + head + "}").getBytes(UTF_8));
  }

  /** Before this version is removed. */
  public static void dropUnlessAbove(ObjectStore store, String root, long version) {
    String key = root + DirectoryLayout.VERSION_HINT;
    if (store.read(key, 0, MAX_BYTES).filter(hint -> !isAbove(hint, version)).isPresent()) {
      store.delete(List.of(key));
    }
  }

  private static boolean isAbove(byte[] hint, long version) {
    Matcher match = CONTENT.matcher(new String(hint, UTF_8));
    return match.matches() && Long.parseLong(match.group(1)) > version;
  }
}

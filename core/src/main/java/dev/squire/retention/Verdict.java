package dev.squire.retention;

import dev.squire.lance.ManifestFile;
import java.util.List;

/** A version and every reason for which it stays. With none, it may go. */
public record Verdict(ManifestFile manifest, List<Reason> reasons) {
  public boolean kept() {
    return !reasons.isEmpty();
  }
}

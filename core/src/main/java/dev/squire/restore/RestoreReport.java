package dev.squire.restore;

import java.util.List;

/**
 * What a restore did, or would do.
 *
 * @param restored the version whose content comes back
 * @param head the version that has that content afterwards
 * @param alreadyDone whether an earlier run had done it, or the version is the head
 * @param metadata by effective values, where promotion is on
 */
public record RestoreReport(
    long restored,
    long head,
    boolean alreadyDone,
    List<KeyChange> config,
    List<KeyChange> metadata,
    List<String> warnings) {

  static RestoreReport alreadyDone(long restored, long head) {
    return new RestoreReport(restored, head, true, List.of(), List.of(), List.of());
  }
}

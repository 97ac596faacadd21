package dev.squire.engine;

import dev.squire.lance.Manifest;

/**
 * A version or a candidate, as an engine is to open it.
 *
 * @param key that of its manifest
 */
public record Snapshot(long number, String key) {
  public static Snapshot of(Manifest version) {
    return new Snapshot(version.file().number(), version.file().key());
  }
}

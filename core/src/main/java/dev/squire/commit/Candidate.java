package dev.squire.commit;

import dev.squire.Both;
import dev.squire.Environment;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestNames;
import dev.squire.lance.Table;
import dev.squire.lance.Transaction;
import dev.squire.lance.VersionHint;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import java.util.Arrays;

/** A finished manifest that an engine has written under a staging name, where no reader looks. */
public final class Candidate {
  private final ObjectStore store;
  private final Environment environment;
  private final byte[] bytes;
  private final Manifest manifest;
  private final Transaction transaction;

  private Candidate(Table table, byte[] bytes, Manifest manifest, Transaction transaction) {
    this.store = table.store();
    this.environment = table.environment();
    this.bytes = bytes;
    this.manifest = manifest;
    this.transaction = transaction;
  }

  static ManifestFile named(String key, long size) {
    return ManifestNames.parse(new StoredObject(key, size, null, ""))
        .filter(named -> named.kind() == ManifestFile.Kind.STAGING && named.root().isEmpty())
        .orElseThrow(() -> missing(key));
  }

  /**
   * @param table with a {@link LastManifestCache}, so that what is checked is what is published
   */
  static Candidate read(Table table, ManifestFile file) {
    String key = file.key();
    long size = file.object().size();
    byte[] bytes =
        table.store().read(key, 0, Math.toIntExact(size + 1)).orElseThrow(() -> missing(key));
    Manifest manifest = table.read(file);
    return new Candidate(
        table,
        bytes,
        manifest,
        table.transaction(manifest).orElseThrow(() -> missing("The transaction of " + key)));
  }

  public Manifest manifest() {
    return manifest;
  }

  public long number() {
    return manifest.file().number();
  }

  /** As {@link Transaction#operation}. */
  public String operation() {
    return transaction.operation();
  }

  /** Whether a writer has made the version with this number. */
  public boolean isTaken() {
    return store.stat(key()).isPresent();
  }

  /**
   * Makes it a version. Returns false if a writer came first.
   *
   * @throws StoreException after which the version may exist, or may yet appear
   */
  public boolean publish() {
    // A write that fails can hold its key for seconds, and Lance paces its retries by this time.
    Both<Boolean, Boolean> takenAndHinted =
        Both.of(environment, this::isTaken, () -> VersionHint.exists(store, ""));
    if (takenAndHinted.first() || !create()) {
      return false;
    }
    if (takenAndHinted.second()) {
      VersionHint.write(store, "", number());
    }
    return true;
  }

  private boolean create() {
    // A request that is sent again after a lost answer finds its own manifest in the way.
    return store.create(key(), bytes)
        || Arrays.equals(bytes, store.read(key(), 0, bytes.length + 1).orElse(null));
  }

  /** The key that it has as a version. */
  String key() {
    return manifest.file().key().replaceFirst("(?<=\\.manifest)-[^/]+$", "");
  }

  byte[] bytes() {
    return bytes;
  }

  private static SquireException missing(String what) {
    return new SquireException(
        "EngineFailed", what + " is not where the engine says that it wrote it. Run again.");
  }
}

package dev.squire.lance;

import dev.squire.Internal;
import java.util.Locale;

/** What an object in a table's directory is. */
public enum FileKind {
  MANIFEST("_versions/"),
  TRANSACTION("_transactions/"),
  /** Rows, overlays and spilled row lineage. */
  DATA("data/"),
  /** A sidecar of a data file. */
  BLOB("data/"),
  DELETION("_deletions/"),
  INDEX("_indices/"),
  /** What a write in flight, or one that died, leaves behind. */
  TEMPORARY(""),
  VERSION_HINT(""),
  /** A tag, or a branch's record. */
  REF(""),
  MEM_WAL(""),
  SQUIRE(""),
  UNKNOWN(""),
  /** A blob under {@code _blobs/}, which only rows name. */
  MANAGED_BLOB("_blobs/"),
  /** Says where a rewrite has put each row, for the indexes that were built before it. */
  ROW_MAP("_fri/");

  private final String directory;

  FileKind(String directory) {
    this.directory = directory;
  }

  /** The directory below a root that holds files of this kind, if there is just one. */
  @Internal
  public String directory() {
    return directory;
  }

  /** Whether a file of this kind is garbage once no manifest needs it. */
  @Internal
  public boolean isCollectable() {
    return switch (this) {
      case TRANSACTION, DATA, BLOB, DELETION, INDEX, TEMPORARY -> true;
      case MANIFEST, VERSION_HINT, REF, MEM_WAL, SQUIRE, UNKNOWN, MANAGED_BLOB, ROW_MAP -> false;
    };
  }

  /** The name in reports. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

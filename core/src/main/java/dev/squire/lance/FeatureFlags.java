package dev.squire.lance;

/** The bits of {@link Manifest#featureFlags} that Squire tells apart. */
public final class FeatureFlags {
  public static final long DELETION_FILES = 1;
  public static final long STABLE_ROW_IDS = 1 << 1;
  public static final long TABLE_CONFIG = 1 << 3;
  public static final long BASE_PATHS = 1 << 4;
  public static final long NO_TRANSACTION_FILE = 1 << 5;
  public static final long OVERLAYS = 1 << 6;
  public static final long MIXED_FILE_VERSIONS = 1 << 8;
  public static final long FRAGMENT_REUSE_INDEX = 1 << 10;
  public static final long FRAGMENT_TREE = 1 << 12;
  public static final long MANAGED_BLOBS = 1 << 14;
  public static final long NON_REUSABLE_FIELD_IDS = 1 << 15;
  public static final long ZONE_WRITE_SEEDS = 1 << 16;
  public static final long OBJECT_METADATA = 1 << 17;
  public static final long ROW_ADDRESS_INDEXES = 1 << 18;
  public static final long INLINE_DELETIONS = 1 << 19;
  public static final long DELETION_FILE_PATHS = 1 << 21;

  private FeatureFlags() {}
}

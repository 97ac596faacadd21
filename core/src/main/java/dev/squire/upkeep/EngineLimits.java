package dev.squire.upkeep;

import static dev.squire.upkeep.Work.COMPACTION;
import static dev.squire.upkeep.Work.INDEXING;
import static dev.squire.upkeep.Work.ROW_EXPIRY;

import dev.squire.RefusedException;
import dev.squire.lance.Manifest;
import dev.squire.lance.Schema;
import dev.squire.store.TableUri;
import java.util.Map;
import java.util.Set;

/**
 * What the bundled engine is proven to do without harm. It does not check this itself: given a
 * newer table it drops what it does not know, or leaves an index that gives wrong answers.
 */
public final class EngineLimits {
  public static final String UNPROVEN = "EngineUnproven";

  private static final Set<Work> ALL = Set.of(COMPACTION, INDEXING, ROW_EXPIRY);

  /** Each entry is backed by EngineLimitsIT. What is not here is refused. */
  public static final Map<String, Set<Work>> PROVEN =
      Map.ofEntries(
          Map.entry("BTree format 0", ALL),
          Map.entry("Bitmap format 0", ALL),
          Map.entry("Inverted format 0", ALL),
          Map.entry("Inverted format 1", ALL),
          Map.entry("Inverted format 2", ALL),
          Map.entry("Vector format 1", ALL),
          Map.entry("IVF_PQ", ALL),
          Map.entry("IVF_HNSW_SQ", ALL),
          Map.entry("stable row ids", ALL));

  /** Bits 0 to 5. */
  private static final long FLAGS = 0b11_1111;

  private static final long STABLE_ROW_IDS = 0b10;

  private EngineLimits() {}

  /**
   * What the manifest shows. It must pass before the engine sees the table, which might abort it.
   *
   * @throws RefusedException if the work is not proven on this version
   */
  public static void check(Manifest version, Work work) {
    version.requireUnderstood(Set.of());
    long flags = version.featureFlags() & ~FLAGS;
    if (flags != 0) {
      throw unproven(work, "feature flag " + Long.numberOfTrailingZeros(flags));
    }
    if (version.hasFieldsAfterLance13()) {
      throw unproven(work, "manifest fields from a Lance later than 13");
    }
    if ((version.featureFlags() & STABLE_ROW_IDS) != 0) {
      require(work, "stable row ids");
    }
    if (version.schema().columns().stream().anyMatch(Schema.Column::blob)) {
      require(work, "blob columns");
    }
    for (Manifest.Index index : version.indexes()) {
      checkIndex(
          index.name(),
          index.type().replace("IndexDetails", "") + " format " + index.formatVersion(),
          work);
    }
  }

  /**
   * @param kind for a vector index also as the engine names it, since its manifest does not
   */
  public static void checkIndex(String name, String kind, Work work) {
    if (!isProven(work, kind)) {
      throw unproven(work, "index '%s' (%s)".formatted(name, kind));
    }
  }

  /**
   * The URI by which the engine finds the table. On S3 it takes a URI's encoded path for the key,
   * so with a key that a URI cannot spell it would open another table, or none.
   */
  public static String address(TableUri uri, Work work) {
    if (!(uri instanceof TableUri.S3 s3)) {
      return uri.toString();
    }
    if (!s3.path().matches("([\\w!$&'()*+,./:;=@~-]|%(?!2[Ee]))*")) {
      throw unproven(work, "a space or another special character in its path on S3");
    }
    return "s3://" + s3.bucket() + "/" + s3.path();
  }

  private static void require(Work work, String feature) {
    if (!isProven(work, feature)) {
      throw unproven(work, feature);
    }
  }

  private static boolean isProven(Work work, String feature) {
    return PROVEN.getOrDefault(feature, Set.of()).contains(work);
  }

  public static RefusedException unproven(Work work, String what) {
    return new RefusedException(
        UNPROVEN,
        "The bundled Lance engine is not proven to %s a table with %s. Use the Lance that writes the table; Squire can still clean it."
            .formatted(work.verb(), what));
  }
}

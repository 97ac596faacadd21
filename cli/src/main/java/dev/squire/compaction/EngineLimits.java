package dev.squire.compaction;

import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.lance.Manifest;
import dev.squire.store.TableUri;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What the bundled engine is known to compact without harm. It does not check this itself: given a
 * newer table it drops what it does not know, or leaves an index that gives wrong answers.
 */
final class EngineLimits {
  /** Bits 0 to 5. */
  private static final long FLAGS = 0b11_1111;

  private static final String VECTOR = "VectorIndexDetails";

  /** The newest format of each type. The engine takes a newer index for absent, and drops it. */
  private static final Map<String, Integer> INDEX_FORMATS =
      Map.of("BTreeIndexDetails", 0, "BitmapIndexDetails", 0, "InvertedIndexDetails", 2, VECTOR, 1);

  private static final Set<String> VECTOR_INDEXES = Set.of("IVF_PQ", "IVF_HNSW_SQ");

  private EngineLimits() {}

  /**
   * What the manifest shows. It must pass before the engine sees the table, which might abort it.
   */
  static void check(Manifest head) {
    head.requireUnderstood(Set.of());
    long flags = head.featureFlags() & ~FLAGS;
    if (flags != 0) {
      throw unproven("feature flag " + Long.numberOfTrailingZeros(flags));
    }
    if (head.hasFieldsAfterLance13()) {
      throw unproven("manifest fields from a Lance later than 13");
    }
    if (head.hasBlobColumns()) {
      throw unproven("blob columns");
    }
    for (Manifest.Index index : head.indexes()) {
      if (index.formatVersion() > INDEX_FORMATS.getOrDefault(index.type(), Integer.MIN_VALUE)) {
        throw unproven(
            "index '%s' (%s, format %d)"
                .formatted(index.name(), index.type(), index.formatVersion()));
      }
    }
  }

  /**
   * The URI by which the engine finds the table. On S3 it takes a URI's encoded path for the key,
   * so with a key that a URI cannot spell it would open another table, or none.
   */
  static String address(TableUri uri) {
    if (!(uri instanceof TableUri.S3 s3)) {
      return uri.toString();
    }
    if (!s3.path().matches("([\\w!$&'()*+,./:;=@~-]|%(?!2[Ee]))*")) {
      throw unproven("a space or another special character in its path on S3");
    }
    return "s3://" + s3.bucket() + "/" + s3.path();
  }

  /**
   * What only the index's own files show. An index that the engine cannot open, such as one with a
   * newer tokenizer, comes out of a compaction covering nothing.
   */
  static void checkInEngine(Manifest.Index index, UnaryOperator<String> openAndTellKind) {
    String kind;
    try {
      kind = openAndTellKind.apply(index.name());
    } catch (SquireException e) {
      throw unproven("index '%s' (%s)".formatted(index.name(), e.getMessage()));
    }
    if (index.type().equals(VECTOR) && !VECTOR_INDEXES.contains(kind)) {
      throw unproven("index '%s' (%s)".formatted(index.name(), kind));
    }
  }

  private static RefusedException unproven(String what) {
    return new RefusedException(
        "EngineUnproven",
        "The bundled Lance engine is not proven to compact a table with %s. Compact it with the Lance that writes it; Squire can still clean it."
            .formatted(what));
  }
}

package dev.squire.lance;

import com.google.protobuf.ByteString;
import dev.squire.lance.internal.Wire;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The columns of a version, nested ones included. Two are equal if they mean the same to a reader.
 *
 * @param metadata its values are arbitrary bytes, one to a character
 */
public record Schema(List<Column> columns, Map<String, String> metadata) {
  /**
   * @param parentId negative for a column of the table itself
   * @param type as Lance spells it, such as {@code timestamp:us:UTC}
   * @param keyPositions its place in the primary and in the clustering key; negative for none
   */
  public record Column(
      int id,
      int parentId,
      String name,
      String type,
      boolean nullable,
      Storage storage,
      List<Integer> keyPositions,
      Map<String, String> metadata) {
    public boolean blob() {
      return storage != Storage.PLAIN;
    }
  }

  /** Where a column's values are. */
  public enum Storage {
    PLAIN,
    BLOB,
    /** In a table of their own under {@code _blobs/}, as Lance did up to 0.39. */
    NESTED_TABLE
  }

  static Schema of(Wire.Manifest manifest) {
    return new Schema(
        manifest.getFieldsList().stream().map(Schema::column).toList(),
        text(manifest.getSchemaMetadataMap()));
  }

  private static Column column(Wire.Field field) {
    Map<String, String> metadata = text(field.getMetadataMap());
    return new Column(
        field.getId(),
        field.getParentId(),
        field.getName(),
        field.getLogicalType(),
        field.getNullable(),
        storage(field, metadata),
        List.of(
            field.getUnenforcedPrimaryKey() ? field.getUnenforcedPrimaryKeyPosition() : -1,
            field.getUnenforcedClusteringKey() ? field.getUnenforcedClusteringKeyPosition() : -1),
        metadata);
  }

  private static Storage storage(Wire.Field field, Map<String, String> metadata) {
    if (field.getStorageClass().equals("blob")) {
      return Storage.NESTED_TABLE;
    }
    return metadata.containsKey("lance-encoding:blob")
            || metadata
                .getOrDefault("ARROW:extension:name", field.getExtensionName())
                .startsWith("lance.blob")
        ? Storage.BLOB
        : Storage.PLAIN;
  }

  private static Map<String, String> text(Map<String, ByteString> metadata) {
    Map<String, String> text = new TreeMap<>();
    metadata.forEach((key, value) -> text.put(key, value.toString(StandardCharsets.ISO_8859_1)));
    return text;
  }
}

package dev.squire.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import dev.squire.json.JsonText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads small JSON objects strictly: a damaged one is a refusal, never an empty one. */
public final class Documents {
  public static final String UNREADABLE = "MetadataUnreadable";

  private static final Pattern UNSIGNED = Pattern.compile("\\d{1,20}");

  private Documents() {}

  /**
   * Empty if the object is gone.
   *
   * @param decode may throw any runtime exception to say that the content makes no sense
   * @param cure what a person can do about a damaged one
   */
  public static <T> Optional<T> read(
      ObjectStore store, String key, int maxBytes, Function<ObjectNode, T> decode, String cure) {
    Optional<byte[]> content = store.read(key, 0, maxBytes + 1);
    try {
      return content.map(bytes -> decode.apply(parse(bytes, maxBytes)));
    } catch (SquireException e) {
      throw e;
    } catch (RuntimeException e) {
      String why =
          e instanceof IllegalArgumentException
              ? e.getMessage()
              : "it is not the JSON that belongs there";
      throw new RefusedException(
          UNREADABLE, "%s cannot be read: %s. %s".formatted(key, why, cure), e);
    }
  }

  private static ObjectNode parse(byte[] bytes, int maxBytes) {
    if (bytes.length > maxBytes) {
      throw new IllegalArgumentException("it is over the limit of " + maxBytes + " bytes");
    }
    try {
      return JsonText.parseStored(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An unsigned 64-bit number that must be there. */
  public static long unsigned(ObjectNode json, String name) {
    JsonNode value = json.path(name);
    if (!value.isIntegralNumber() || !UNSIGNED.matcher(value.asText()).matches()) {
      throw new IllegalArgumentException("'" + name + "' is not a whole number");
    }
    return Long.parseUnsignedLong(value.asText());
  }

  /** A string that may be absent or null. */
  public static Optional<String> text(ObjectNode json, String name) {
    JsonNode value = json.get(name);
    if (value == null || value.isNull()) {
      return Optional.empty();
    }
    if (!value.isTextual()) {
      throw new IllegalArgumentException("'" + name + "' is not a string");
    }
    return Optional.of(value.textValue());
  }

  /** An object that must be there. */
  public static ObjectNode object(ObjectNode json, String name) {
    if (!(json.get(name) instanceof ObjectNode value)) {
      throw new IllegalArgumentException("'" + name + "' is not an object");
    }
    return value;
  }

  /**
   * An array of objects that must be there. Jackson itself iterates over any other value as empty.
   */
  public static List<ObjectNode> objects(ObjectNode json, String name) {
    if (!(json.get(name) instanceof ArrayNode array)
        || !array.valueStream().allMatch(JsonNode::isObject)) {
      throw new IllegalArgumentException("'" + name + "' is not a list of objects");
    }
    return array.valueStream().map(ObjectNode.class::cast).toList();
  }
}

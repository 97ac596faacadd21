package dev.squire.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.squire.RefusedException;
import dev.squire.SquireException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Function;

/** Reads small JSON objects strictly: a damaged one is a refusal, never an empty one. */
public final class Documents {
  public static final String UNREADABLE = "MetadataUnreadable";

  private static final int MAX_DEPTH = 32;

  private Documents() {}

  /**
   * Empty if the object is gone.
   *
   * @param decode may throw any runtime exception to say that the content makes no sense
   * @param cure what a person can do about a damaged one
   */
  public static <T> Optional<T> read(
      ObjectStore store, String key, int maxBytes, Function<JsonObject, T> decode, String cure) {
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

  private static JsonObject parse(byte[] bytes, int maxBytes) {
    if (bytes.length > maxBytes) {
      throw new IllegalArgumentException("it is over the limit of " + maxBytes + " bytes");
    }
    JsonReader reader =
        new JsonReader(new InputStreamReader(new ByteArrayInputStream(bytes), UTF_8.newDecoder()));
    reader.setStrictness(Strictness.STRICT);
    reader.setNestingLimit(MAX_DEPTH);
    JsonObject json = JsonParser.parseReader(reader).getAsJsonObject();
    try {
      if (reader.peek() != JsonToken.END_DOCUMENT) {
        throw new IOException("text after the end");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return json;
  }

  /** An unsigned 64-bit number that must be there. */
  public static long unsigned(JsonObject json, String name) {
    if (!(json.get(name) instanceof JsonPrimitive value)
        || !value.isNumber()
        || !value.getAsString().matches("\\d{1,20}")) {
      throw new IllegalArgumentException("'" + name + "' is not a whole number");
    }
    return Long.parseUnsignedLong(value.getAsString());
  }

  /** A string that may be absent or null. */
  public static Optional<String> text(JsonObject json, String name) {
    JsonElement value = json.get(name);
    if (value == null || value.isJsonNull()) {
      return Optional.empty();
    }
    if (!(value instanceof JsonPrimitive primitive) || !primitive.isString()) {
      throw new IllegalArgumentException("'" + name + "' is not a string");
    }
    return Optional.of(value.getAsString());
  }

  public static byte[] bytes(JsonObject json) {
    return json.toString().getBytes(UTF_8);
  }
}

package dev.squire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.JsonpCharacterEscapes;
import com.fasterxml.jackson.core.PrettyPrinter;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Turns text into a tree and back. It uses Jackson's streaming API, which starts quickly. */
public final class JsonText {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final int MAX_STORED_DEPTH = 32;

  /** The caller limits the size of a stored object, and so that of its strings. */
  private static final JsonFactory STORED =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_STORED_DEPTH)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** Stored checksums are taken over what this writes, so its escapes must never change. */
  private static final JsonFactory MESSAGES =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
          .characterEscapes(JsonpCharacterEscapes.instance())
          .build();

  private JsonText() {}

  /**
   * Reads an object from a table, where anything but standard JSON in UTF-8 is damage.
   *
   * @throws IOException unless it is exactly one object
   */
  public static ObjectNode parseStored(byte[] bytes) throws IOException {
    return readObject(
        STORED.createParser(
            new InputStreamReader(new ByteArrayInputStream(bytes), UTF_8.newDecoder())));
  }

  /**
   * Reads an object from another process. It takes the NaN that Python writes.
   *
   * @throws IOException unless it is exactly one object
   */
  public static ObjectNode parse(String text) throws IOException {
    return readObject(MESSAGES.createParser(text));
  }

  /** On one line. */
  public static String compact(JsonNode json) {
    return write(json, null);
  }

  public static byte[] bytes(JsonNode json) {
    return compact(json).getBytes(UTF_8);
  }

  public static String pretty(JsonNode json) {
    return write(json, layout());
  }

  /** As {@link #pretty}, for a document that may be too long to hold. */
  public static void printPretty(JsonNode json, Writer out) {
    write(json, layout(), out);
  }

  private static PrettyPrinter layout() {
    DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    return new DefaultPrettyPrinter(separators)
        .withObjectIndenter(indenter)
        .withArrayIndenter(indenter);
  }

  private static ObjectNode readObject(JsonParser parser) throws IOException {
    try (parser) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new JsonParseException(parser, "not an object");
      }
      ObjectNode json = readFields(parser);
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "text after the end");
      }
      return json;
    } catch (NumberFormatException e) {
      throw new IOException("a number is out of range", e);
    }
  }

  private static ObjectNode readFields(JsonParser parser) throws IOException {
    ObjectNode json = NODES.objectNode();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      parser.nextToken();
      json.set(name, readValue(parser));
    }
    return json;
  }

  private static JsonNode readValue(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readFields(parser);
      case START_ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(readValue(parser));
        }
        yield array;
      }
      case VALUE_STRING -> NODES.textNode(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      case VALUE_NULL -> NODES.nullNode();
      default -> readNumber(parser);
    };
  }

  private static JsonNode readNumber(JsonParser parser) throws IOException {
    return switch (parser.getNumberType()) {
      // -0 is no version number, and must not pass for 0.
      case INT ->
          parser.getText().equals("-0")
              ? NODES.numberNode(-0.0)
              : NODES.numberNode(parser.getIntValue());
      case LONG -> NODES.numberNode(parser.getLongValue());
      case BIG_INTEGER -> NODES.numberNode(parser.getBigIntegerValue());
      default -> NODES.numberNode(parser.getDoubleValue());
    };
  }

  private static String write(JsonNode json, @Nullable PrettyPrinter layout) {
    StringWriter text = new StringWriter();
    write(json, layout, text);
    return text.toString();
  }

  private static void write(JsonNode json, @Nullable PrettyPrinter layout, Writer out) {
    try (JsonGenerator generator =
            MESSAGES
                .createGenerator(out)
                .setPrettyPrinter(layout)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
        JsonParser tokens = json.traverse()) {
      tokens.nextToken();
      generator.copyCurrentStructure(tokens);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.squire.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds JSON trees from values.
 *
 * <p>An {@code ObjectMapper} could do this, but setting one up would slow every short command.
 * {@link JsonNode#toString} sets one up too, so write a tree with {@link JsonText}.
 */
public final class Json {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private Json() {}

  /** Each value is converted as by {@link #value}. */
  public static ObjectNode object(@Nullable Object... keysAndValues) {
    ObjectNode json = NODES.objectNode();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      json.set(String.valueOf(keysAndValues[i]), value(keysAndValues[i + 1]));
    }
    return json;
  }

  /** As {@link #object}, without the keys whose value is null. */
  public static ObjectNode objectWithoutNulls(@Nullable Object... keysAndValues) {
    return object(keysAndValues).removeNulls();
  }

  /**
   * A key for each component. {@link JsonProperty} on a component renames it, and {@link
   * JsonInclude} leaves it out while it is null, or with {@code NON_DEFAULT} while it is 0L or
   * false.
   */
  public static ObjectNode of(Record record) {
    ObjectNode json = NODES.objectNode();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      Method accessor = component.getAccessor();
      Object value = invoke(accessor, record);
      JsonProperty renamed = accessor.getAnnotation(JsonProperty.class);
      if (isIncluded(value, accessor.getAnnotation(JsonInclude.class))) {
        json.set(renamed == null ? component.getName() : renamed.value(), value(value));
      }
    }
    return json;
  }

  private static boolean isIncluded(@Nullable Object value, @Nullable JsonInclude include) {
    return include == null
        || (value != null
            && !(include.value() == JsonInclude.Include.NON_DEFAULT
                && (value.equals(0L) || value.equals(false))));
  }

  /** Records and maps become objects, and collections arrays. What JSON has no type for is text. */
  public static JsonNode value(@Nullable Object value) {
    if (value == null) {
      return NODES.nullNode();
    }
    if (value instanceof JsonNode json) {
      return json;
    }
    if (value instanceof Long || value instanceof Integer) {
      return NODES.numberNode(((Number) value).longValue());
    }
    if (value instanceof Number number) {
      return NODES.numberNode(number.doubleValue());
    }
    if (value instanceof Boolean flag) {
      return NODES.booleanNode(flag);
    }
    if (value instanceof Record record) {
      return of(record);
    }
    if (value instanceof Collection<?> items) {
      ArrayNode array = NODES.arrayNode();
      items.forEach(item -> array.add(value(item)));
      return array;
    }
    if (value instanceof Map<?, ?> entries) {
      ObjectNode json = NODES.objectNode();
      entries.forEach((key, item) -> json.set(String.valueOf(key), value(item)));
      return json;
    }
    return NODES.textNode(value.toString());
  }

  private static @Nullable Object invoke(Method accessor, Record record) {
    try {
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot call " + accessor, e);
    }
  }
}

package dev.squire.restore;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key of the config or the metadata that a restore takes back. Null means absent. */
public record KeyChange(String key, @Nullable String from, @Nullable String to) {
  static List<KeyChange> between(Map<String, String> from, Map<String, String> to) {
    return Stream.concat(from.keySet().stream(), to.keySet().stream())
        .distinct()
        .sorted()
        .map(key -> new KeyChange(key, from.get(key), to.get(key)))
        .filter(change -> !Objects.equals(change.from(), change.to()))
        .toList();
  }
}

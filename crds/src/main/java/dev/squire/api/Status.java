package dev.squire.api;

import java.util.List;
import java.util.Optional;

/** What the status of every Squire resource has. */
public interface Status {
  long observedGeneration();

  List<Condition> conditions();

  default Optional<Condition> condition(String type) {
    return conditions().stream().filter(condition -> condition.type().equals(type)).findFirst();
  }

  /** Whether the condition of this type is there and True. */
  default boolean holds(String type) {
    return condition(type).filter(Condition::holds).isPresent();
  }
}

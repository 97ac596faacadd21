package dev.squire.pin;

import dev.squire.Internal;

/**
 * What a lease's pin says of its lease, for those who cannot look its uid up: people, and the
 * operator of a rebuilt cluster. It decides nothing about what is kept.
 *
 * @param selector what the version was resolved from, such as {@code head} or {@code tag:prod}
 */
@Internal
public record LeaseNote(String namespace, String name, String selector) {
  public String lease() {
    return namespace + "/" + name;
  }
}

package dev.squire.store;

/**
 * The keys from one to another, both included. The two lie directly in one directory, and have no
 * characters beyond U+D7FF, on whose order Java and S3 disagree.
 *
 * @param expected about how many objects there are, so that a store need not send many more
 */
public record KeyRange(String first, String last, int expected) {
  public String directory() {
    return first.substring(0, first.lastIndexOf('/') + 1);
  }

  public boolean contains(String key) {
    return first.compareTo(key) <= 0 && key.compareTo(last) <= 0;
  }
}

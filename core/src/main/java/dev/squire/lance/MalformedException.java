package dev.squire.lance;

/** Bytes that do not follow the format. The reader that catches it adds which file they were. */
final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  MalformedException(String what) {
    super(what);
  }
}

package dev.squire;

/** Work that was not done because Squire could not be sure that it is safe. */
public final class RefusedException extends SquireException {
  private static final long serialVersionUID = 1;

  public RefusedException(String reason, String message) {
    super(reason, message);
  }

  public RefusedException(String reason, String message, Throwable cause) {
    super(reason, message, cause);
  }
}

package dev.squire;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure whose message names its cause and cure, fit to show to a person. */
public class SquireException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;

  public SquireException(String reason, String message) {
    this(reason, message, null);
  }

  public SquireException(String reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** A stable CamelCase name for the cause, as used in reports and conditions. */
  public String reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}

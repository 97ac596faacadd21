package dev.squire.lance;

import dev.squire.SquireException;

/** The table has no such version, tag or branch. */
public final class VersionNotFoundException extends SquireException {
  private static final long serialVersionUID = 1;

  private final boolean mayAppear;

  public VersionNotFoundException(String message, boolean mayAppear) {
    super("VersionNotFound", message);
    this.mayAppear = mayAppear;
  }

  /** True if it is not there yet, false if it has been removed. */
  public boolean mayAppear() {
    return mayAppear;
  }
}

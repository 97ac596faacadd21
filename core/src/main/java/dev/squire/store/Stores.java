package dev.squire.store;

import dev.squire.time.Time;

/** Opens the store that a URI names. Nothing is sent until it is used. */
public final class Stores {
  private Stores() {}

  /**
   * @param settings unused for a local table
   */
  public static ObjectStore open(TableUri uri, S3Settings settings, RequestLimits limits) {
    Pacer pacer = new Pacer(Time.SYSTEM, limits.perSecond());
    return uri instanceof TableUri.S3 s3
        ? S3Store.open(s3, settings, limits, pacer)
        : new LocalStore((TableUri.Local) uri, Time.SYSTEM, pacer);
  }
}

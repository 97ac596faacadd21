package dev.squire.operator.kube;

import static java.util.Objects.requireNonNull;

import dev.squire.SquireException;
import dev.squire.api.Reason;
import dev.squire.lance.NoTableException;
import dev.squire.store.StoreException;
import org.jspecify.annotations.Nullable;

/**
 * Something that stands in the way and belongs in a condition. Its message names cause and cure.
 */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Reason reason;

  public Problem(Reason reason, String message) {
    this(reason, message, null);
  }

  public Problem(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** A failure to read or write a table. */
  public static Problem of(SquireException failure) {
    Reason reason =
        failure instanceof NoTableException ? Reason.TABLE_NOT_FOUND : Reason.TABLE_UNREADABLE;
    if (failure instanceof StoreException store) {
      reason =
          switch (store.kind()) {
            case NO_BUCKET -> Reason.BUCKET_NOT_FOUND;
            case DENIED -> Reason.ACCESS_DENIED;
            case UNREACHABLE -> Reason.STORE_UNREACHABLE;
            case FAILED -> Reason.STORE_ERROR;
          };
    }
    return new Problem(reason, failure.getMessage(), failure);
  }

  public Reason reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}

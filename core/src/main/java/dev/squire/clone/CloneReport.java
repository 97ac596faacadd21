package dev.squire.clone;

import dev.squire.lance.VersionId;
import dev.squire.pin.Pin;
import dev.squire.store.TableUri;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a clone did, or would do.
 *
 * @param version the source's; the clone's first version has the same number
 * @param filesCopied without those that an earlier, unfinished run had copied
 * @param sources the tables that a shallow clone reads from
 */
public record CloneReport(
    VersionId version,
    long rows,
    int files,
    int filesCopied,
    long bytesCopied,
    List<Source> sources,
    List<String> warnings) {

  /**
   * @param pin null in a dry run
   */
  public record Source(TableUri table, VersionId version, @Nullable Pin pin) {}
}

/** Commits that write no data file. Unlike Lance's own, they are never rebased over a writer. */
@NullMarked
package dev.squire.commit;

import org.jspecify.annotations.NullMarked;

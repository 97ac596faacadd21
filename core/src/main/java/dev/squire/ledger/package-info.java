/** What Squire keeps under a table's {@code _squire/}. Internal: not part of the library's API. */
@NullMarked
package dev.squire.ledger;

import org.jspecify.annotations.NullMarked;

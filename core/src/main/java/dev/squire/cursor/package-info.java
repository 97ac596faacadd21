/** The positions that consumers keep in a table's metadata, and the versions that those keep. */
@NullMarked
package dev.squire.cursor;

import org.jspecify.annotations.NullMarked;

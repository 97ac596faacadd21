/** Reads a Lance table's metadata: its versions, tags, branches and the files they need. */
@NullMarked
package dev.squire.lance;

import org.jspecify.annotations.NullMarked;

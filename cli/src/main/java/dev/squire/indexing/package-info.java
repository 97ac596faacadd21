/** Brings new rows into a table's indexes. */
@NullMarked
package dev.squire.indexing;

import org.jspecify.annotations.NullMarked;

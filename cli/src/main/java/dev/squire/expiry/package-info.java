/** Deletes the rows that have outlived an age. */
@NullMarked
package dev.squire.expiry;

import org.jspecify.annotations.NullMarked;

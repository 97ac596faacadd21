/** Checks that the versions of a table have all their files. */
@NullMarked
package dev.squire.verify;

import org.jspecify.annotations.NullMarked;

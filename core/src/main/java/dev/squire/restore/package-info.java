/** Makes an earlier version the head again. */
@NullMarked
package dev.squire.restore;

import org.jspecify.annotations.NullMarked;

/** Clocks, and durations as people write them. */
@NullMarked
package dev.squire.time;

import org.jspecify.annotations.NullMarked;

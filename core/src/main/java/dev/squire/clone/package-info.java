/** Shallow and deep clones, and the pins that keep a shallow one readable. */
@NullMarked
package dev.squire.clone;

import org.jspecify.annotations.NullMarked;

/** Decides which versions stay, and why. Pure functions over values. */
@NullMarked
package dev.squire.retention;

import org.jspecify.annotations.NullMarked;

/** Pins, which keep versions from cleanup, and the exchange by which they are granted. */
@NullMarked
package dev.squire.pin;

import org.jspecify.annotations.NullMarked;

/** What every part of Squire shares: its errors, and the clock and randomness it is given. */
@NullMarked
package dev.squire;

import org.jspecify.annotations.NullMarked;

/**
 * Turns live ReaderLeases into pins. A pin is written before its lease says Ready, and removed only
 * after the lease has stopped saying so.
 */
@NullMarked
package dev.squire.operator.lease;

import org.jspecify.annotations.NullMarked;

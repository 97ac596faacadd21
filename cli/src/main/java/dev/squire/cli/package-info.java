/** The {@code squire} command: flags in, reports out. */
@NullMarked
package dev.squire.cli;

import org.jspecify.annotations.NullMarked;

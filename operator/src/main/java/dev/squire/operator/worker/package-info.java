/**
 * Launches {@code squire} for a run, as a Job or a child process, and finds out what became of it.
 */
@NullMarked
package dev.squire.operator.worker;

import org.jspecify.annotations.NullMarked;

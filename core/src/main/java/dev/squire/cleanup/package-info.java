/** Removes old versions and the files that only they needed: survey, plan, carry out. */
@NullMarked
package dev.squire.cleanup;

import org.jspecify.annotations.NullMarked;

/**
 * Decides, from metadata alone, what the work that commits would do and whether it may. It is
 * shared by the operator and the command line, and is not API.
 */
@NullMarked
package dev.squire.upkeep;

import org.jspecify.annotations.NullMarked;

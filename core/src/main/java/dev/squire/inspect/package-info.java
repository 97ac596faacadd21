/**
 * Tells what shape a table is in and how it is written, and what its owner could do about it. It is
 * not API.
 */
@NullMarked
package dev.squire.inspect;

import org.jspecify.annotations.NullMarked;

/** The bundled engine's side of the child process. No other package uses lance-core. */
@NullMarked
package dev.squire.lancecore;

import org.jspecify.annotations.NullMarked;

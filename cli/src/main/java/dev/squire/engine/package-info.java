/** Lance's native engine, and the guards around each commit that it makes. */
@NullMarked
package dev.squire.engine;

import org.jspecify.annotations.NullMarked;

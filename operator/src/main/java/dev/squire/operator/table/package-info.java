/** LanceTables: what is in them, which runs are due, and what must happen before they go. */
@NullMarked
package dev.squire.operator.table;

import org.jspecify.annotations.NullMarked;

/** When runs are due. Pure functions of a schedule, a status and a time. */
@NullMarked
package dev.squire.operator.schedule;

import org.jspecify.annotations.NullMarked;

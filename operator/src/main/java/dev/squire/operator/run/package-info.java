/** MaintenanceRuns: when each may start, what its worker is asked to do, and how it ended. */
@NullMarked
package dev.squire.operator.run;

import org.jspecify.annotations.NullMarked;

/**
 * Pods that lease with an annotation: what they ask for, and how little of them is kept in memory.
 */
@NullMarked
package dev.squire.operator.pod;

import org.jspecify.annotations.NullMarked;

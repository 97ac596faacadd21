/**
 * The operator's settings, wiring and life cycle. Each package below looks after one part of the
 * domain.
 */
@NullMarked
package dev.squire.operator;

import org.jspecify.annotations.NullMarked;

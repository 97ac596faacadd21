/** RetentionPolicies: whether they are valid, and what they ask of each operation. */
@NullMarked
package dev.squire.operator.policy;

import org.jspecify.annotations.NullMarked;

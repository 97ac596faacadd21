/**
 * The {@code squire.dev/v1alpha1} resources. One object that cannot be deserialized stops the watch
 * of its whole kind, so every number is bounded here, and whatever the API server cannot fully
 * check stays text until it is reconciled.
 */
@NullMarked
package dev.squire.api;

import org.jspecify.annotations.NullMarked;

/** Generated protobuf classes. Not part of the library's API. */
@NullMarked
package dev.squire.lance.internal;

import org.jspecify.annotations.NullMarked;

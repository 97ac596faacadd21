/** Replaces the library of this name, through which lance-core loads its native code. */
@NullMarked
package io.questdb.jar.jni;

import org.jspecify.annotations.NullMarked;

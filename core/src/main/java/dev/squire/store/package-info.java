/** One small object-store interface, over S3 and a local directory. */
@NullMarked
package dev.squire.store;

import org.jspecify.annotations.NullMarked;

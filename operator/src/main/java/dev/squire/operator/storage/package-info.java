/** Which storage a LanceTable may reach, with whose credentials, and the open connections to it. */
@NullMarked
package dev.squire.operator.storage;

import org.jspecify.annotations.NullMarked;

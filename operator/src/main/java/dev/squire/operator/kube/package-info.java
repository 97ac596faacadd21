/** What every reconciler needs from Kubernetes: conditions, status writes, events and watches. */
@NullMarked
package dev.squire.operator.kube;

import org.jspecify.annotations.NullMarked;

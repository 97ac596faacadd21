package dev.squire.operator.table;

import static java.util.Objects.requireNonNullElse;

import dev.squire.operator.kube.Problem;
import dev.squire.operator.policy.Policy;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one pass found out about a LanceTable.
 *
 * @param sighting null if the table could not be read
 * @param policy null if there is none that can be applied
 * @param problem what keeps the table from being Ready
 */
record Assessment(@Nullable Sighting sighting, @Nullable Policy policy, @Nullable Problem problem) {
  /**
   * Asks for the policy even when storage fails, so that an outage does not reset the schedules.
   */
  static Assessment of(
      Supplier<Sighting> storage,
      Consumer<Sighting> seniority,
      Supplier<Optional<Policy>> policies) {
    Sighting sighting = null;
    Problem problem = null;
    try {
      sighting = storage.get();
      seniority.accept(sighting);
    } catch (Problem e) {
      problem = e;
    }
    try {
      return new Assessment(sighting, policies.get().orElse(null), problem);
    } catch (Problem e) {
      return new Assessment(sighting, null, requireNonNullElse(problem, e));
    }
  }
}

package dev.squire.operator.table.schedule;

import static java.util.Objects.requireNonNull;

import dev.squire.Digests;
import dev.squire.SquireException;
import dev.squire.Time;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.Operation;
import dev.squire.operation.Precheck;
import dev.squire.operation.TableHead;
import dev.squire.operator.kube.Deadline;
import dev.squire.operator.kube.Problem;
import dev.squire.operator.kube.ResourceNames;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.storage.TableConnection;
import dev.squire.operator.table.observe.TableAssessment;
import dev.squire.operator.table.observe.TableSnapshot;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.logging.Logger;

/**
 * Remembers one table's prechecks, so that a threshold that stays exceeded costs no request while
 * the table stays as it is.
 */
public final class PrecheckCache {
  private static final Logger LOG = Logger.getLogger(PrecheckCache.class);

  /**
   * @param end when time alone may have changed the answer
   */
  private record Entry(List<?> inputs, Precheck precheck, Optional<Deadline> end) {
    boolean holdsFor(List<?> currentInputs) {
      return inputs.equals(currentInputs) && end.filter(Deadline::hasPassed).isEmpty();
    }
  }

  private final TableConnection connection;
  private final Time time;
  private final Map<Operation, Entry> entries = new EnumMap<>(Operation.class);

  public PrecheckCache(TableConnection connection, Time time) {
    this.connection = connection;
    this.time = time;
  }

  /** A digest of the work that a run would find. Empty if there is no point in making one. */
  Optional<String> work(Operation operation, TableAssessment assessment) {
    Precheck precheck;
    try {
      precheck = precheck(operation, assessment);
    } catch (SquireException | Problem e) {
      LOG.infof(
          "Could not tell whether LanceTable %s needs %s, and will look again: %s",
          ResourceNames.of(assessment.table()), operation.label(), e.getMessage());
      return Optional.empty();
    }
    if (precheck instanceof Precheck.HasWork work) {
      return Optional.of(work.digest());
    }
    // Any other refusal is on the table already. A budget that is too small shows on a run.
    return precheck
        .conclusion()
        .filter(end -> end.reason() == ConditionReason.BUDGET_TOO_SMALL)
        .map(end -> Digests.hex(end.message(), 16));
  }

  /**
   * For how long the last answer of {@link #work} holds while the table stays as it is. Empty if
   * for ever.
   */
  Optional<Duration> validFor(Operation operation) {
    Entry entry = entries.get(operation);
    return entry == null ? Optional.of(Duration.ZERO) : entry.end().map(Deadline::left);
  }

  private Precheck precheck(Operation operation, TableAssessment assessment) {
    LanceTable table = assessment.table();
    Policy policy = assessment.policy();
    TableSnapshot snapshot = requireNonNull(assessment.snapshot());
    List<?> inputs =
        Arrays.asList(
            table.getMetadata().getGeneration(),
            policy == null ? null : policy.revision(),
            snapshot.versions(),
            snapshot.pins(),
            table.getStatus().of(operation).lastRunTime());
    Entry entry = entries.get(operation);
    if (entry == null || !entry.holdsFor(inputs)) {
      entries.remove(operation);
      TableHead head = TableHead.read(connection.latestOrOpenPaced(table).table());
      Precheck precheck = head.precheck(operation, policy == null ? null : policy.spec());
      entry = new Entry(inputs, precheck, precheck.validFor().map(this::after));
      entries.put(operation, entry);
    }
    return entry.precheck();
  }

  /** A keep rule can last for longer than the monotonic clock can count. */
  private Deadline after(Duration span) {
    return Deadline.after(Collections.min(List.of(span, ChronoUnit.DECADES.getDuration())), time);
  }
}

package dev.squire.operator.table;

import dev.squire.RefusedException;
import dev.squire.api.Operation;
import dev.squire.inspect.Inspection;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.Table;
import dev.squire.operator.policy.Policy;
import dev.squire.operator.run.Prospects;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * What the main branch's latest version shows, under a policy.
 *
 * @param autoCleanup its settings, if it is on
 * @param inspection empty if a part of the table that it needs is unreadable
 * @param consumers empty if the policy has no cursors
 * @param unproven why no engine may do something that the policy asks for
 */
record Head(
    long version,
    long versionCount,
    long fragmentCount,
    long rowCount,
    Map<String, String> autoCleanup,
    boolean hasAutoCleanupKeys,
    Optional<Inspection> inspection,
    Optional<String> unproven,
    Optional<Consumers> consumers,
    List<Debt> debts) {
  private static final Logger LOG = Logger.getLogger(Head.class);

  /** How many commits to read at most, whenever a table has changed. */
  private static final int SAMPLE_SIZE = 24;

  static Head read(Table table, List<ManifestFile> versions, @Nullable Policy policy) {
    Manifest head = table.read(versions.get(versions.size() - 1));
    return new Head(
        head.file().number(),
        versions.size(),
        head.fragmentCount(),
        head.rowCount(),
        head.autoCleanup(),
        !head.autoCleanupSettings().isEmpty(),
        inspect(table, versions, head, policy),
        Stream.of(Operation.values())
            .filter(operation -> policy != null && policy.spec().section(operation).isPresent())
            .flatMap(operation -> Prospects.unproven(operation, head).stream())
            .findFirst(),
        Optional.ofNullable(policy).flatMap(given -> Consumers.read(table, versions, head, given)),
        Debt.of(table, versions, head));
  }

  /** Whether the passing of time has left it true. */
  boolean holdsAt(Instant now) {
    return consumers.map(found -> now.isBefore(found.holdsUntil())).orElse(true);
  }

  /** Leases and cleanup need none of this, so its failure must not cost the table its readiness. */
  private static Optional<Inspection> inspect(
      Table table, List<ManifestFile> versions, Manifest head, @Nullable Policy policy) {
    long targetRows = (policy == null ? Policy.DEFAULT_LIMITS : policy.compaction()).targetRows();
    try {
      return Optional.of(Inspection.of(table, versions, head, targetRows, SAMPLE_SIZE));
    } catch (RefusedException e) {
      LOG.warnf("Could not inspect %s: %s", table.uri(), e.getMessage());
      return Optional.empty();
    }
  }
}

package dev.squire.operator.lease;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.squire.Time;
import dev.squire.api.Condition;
import dev.squire.api.ConditionReason;
import dev.squire.api.LanceTable;
import dev.squire.api.ReaderLease;
import dev.squire.api.ReaderLeaseStatus;
import dev.squire.operator.kube.AbstractReconciler;
import dev.squire.operator.kube.ApiServer;
import dev.squire.operator.kube.BackgroundTasks;
import dev.squire.operator.kube.ConcurrencyLimit;
import dev.squire.operator.kube.Requeue;
import dev.squire.operator.kube.StatusWriter;
import dev.squire.operator.kube.TableRefs;
import dev.squire.operator.kube.Watches;
import dev.squire.operator.lease.grant.LeaseGranter;
import dev.squire.operator.lease.grant.LeaseOutcome;
import dev.squire.operator.lease.liveness.ExpiryTimers;
import dev.squire.operator.lease.liveness.HolderActivity;
import dev.squire.operator.lease.liveness.HolderLookup;
import dev.squire.operator.lease.pod.LeaseReference;
import dev.squire.operator.lease.pod.PodStore;
import dev.squire.operator.storage.BucketBudgets;
import dev.squire.operator.storage.GrantPriority;
import dev.squire.operator.table.state.TableStates;
import dev.squire.time.Durations;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.processing.event.source.IndexerResourceCache;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a pin for each ReaderLease whose holder lives. */
@Singleton
@ControllerConfiguration(name = "readerlease")
public class LeaseReconciler extends AbstractReconciler<ReaderLease> {
  private final HolderLookup holders;
  private final ExpiryTimers timers;
  private final LeaseBinder binder;
  private final LeaseGranter granter;
  private final TableStates tables;
  private final GrantPriority priority;
  private final LeasedTables leased;
  private final ApiServer api;
  private final StatusWriter statuses;
  private final BackgroundTasks background;
  private final Time time;
  private final StatusThrottle throttle;

  public LeaseReconciler(
      Watches watches,
      ExpiryTimers timers,
      LeaseBinder binder,
      LeaseGranter granter,
      TableStates tables,
      BucketBudgets budgets,
      ApiServer api,
      StatusWriter statuses,
      BackgroundTasks background,
      Time time) {
    super(ReaderLease.class, watches);
    this.holders = new HolderLookup(api, watches.of(Pod.class));
    this.timers = timers;
    this.binder = binder;
    this.granter = granter;
    this.tables = tables;
    this.priority = budgets.grantPriority();
    this.leased = new LeasedTables(watches, api, tables);
    this.api = api;
    this.statuses = statuses;
    this.background = background;
    this.time = time;
    this.throttle = new StatusThrottle(time);
  }

  @Override
  protected void prepare(IndexerResourceCache<ReaderLease> cache) {
    Watches.indexByTable(cache, TableRefs::of);
    watch.reconcileOnChange(
        watches.of(Pod.class),
        pod ->
            List.of(
                LeaseReference.leasesOf(pod), PodStore.hasFinished(pod), pod.isMarkedForDeletion()),
        LeaseReference::leasesOf);
  }

  @Override
  protected ConcurrencyLimit.Group group(ReaderLease lease) {
    if (!Leases.isGranted(lease)) {
      return new ConcurrencyLimit.Group(
          Leases.awaitsAnswer(lease)
              ? ConcurrencyLimit.WorkKind.GRANT
              : ConcurrencyLimit.WorkKind.RECHECK,
          LeaseBinder.isBound(lease) ? tables.bucket(TableRefs.of(lease)) : binder.bucket(lease));
    }
    // After a restart no table is open. A group for each would set all renewals against a grant.
    Optional<String> bucket =
        watches.of(LanceTable.class).get(TableRefs.of(lease)).flatMap(tables::openedBucket);
    return new ConcurrencyLimit.Group(ConcurrencyLimit.WorkKind.RENEWAL, bucket.orElse(""));
  }

  @Override
  protected Optional<Duration> reconcile(ReaderLease lease) {
    if (Leases.awaitsAnswer(lease)) {
      return priority.during(() -> pass(lease));
    }
    priority.awaitTurn();
    return pass(lease);
  }

  private Optional<Duration> pass(ReaderLease lease) {
    try {
      Optional<HolderActivity> activity = holders.activity(lease);
      if (activity.isEmpty()) {
        api.deleteIfUnchanged(lease);
        return Optional.empty();
      }
      return reconcile(lease, activity.get());
    } catch (KubernetesClientException e) {
      if (e.getCode() != HTTP_CONFLICT) {
        throw e;
      }
      // A renewal has overtaken the write, which in a fleet is no news.
      return Requeue.after(Requeue.SOON);
    }
  }

  private Optional<Duration> reconcile(ReaderLease lease, HolderActivity activity) {
    if (Leases.is(lease, ConditionReason.LOST)) {
      // Its time to live counts from this end: Ready may have turned False long before the loss.
      Instant now = time.now().truncatedTo(ChronoUnit.SECONDS);
      end(
          lease,
          LeaseOutcome.lost(lease),
          requireNonNullElse(lease.getStatus().expiresAt(), now),
          null);
      return finished(lease);
    }
    if (Leases.is(lease, ConditionReason.MAX_AGE_REACHED)) {
      return releaseWhenDue(lease);
    }
    if (Leases.is(lease, ConditionReason.EXPIRED) && !activity.revives(lease.getStatus())) {
      return finished(lease);
    }
    ExpiryTimers.Remainder remainder = timers.observe(lease.getMetadata().getUid(), activity);
    if (remainder.isOver()) {
      end(lease, expired(lease, activity), remainder.end(), activity.followedRenewal());
      return finished(lease);
    }
    Optional<LeaseDeadline> passed = passedDeadline(lease, activity);
    if (passed.isPresent()) {
      boolean renewed = lease.getSpec().renewTime() != null;
      end(
          lease,
          LeaseOutcome.maxAgeReached(lease),
          time.now()
              .plus(passed.get().pinStays(activity.duration(), renewed))
              .truncatedTo(ChronoUnit.SECONDS),
          null);
      return releaseWhenDue(lease);
    }
    Optional<LeaseOutcome> answer =
        LeaseBinder.isBound(lease) ? Optional.of(granter.protect(lease)) : binder.bind(lease);
    return answer.isEmpty()
        ? Requeue.after(Requeue.SOON)
        : goOn(lease, answer.get(), activity, remainder);
  }

  private Optional<Duration> goOn(
      ReaderLease lease,
      LeaseOutcome outcome,
      HolderActivity activity,
      ExpiryTimers.Remainder remainder) {
    boolean follows = lease.getSpec().leaseRef() != null;
    boolean openEnded = follows || activity.pods() == HolderActivity.Pods.RUNNING;
    LeaseStatusFactory next = statusFactory(lease, outcome);
    Optional<LeaseDeadline> deadline =
        leased.maxAge(lease).flatMap(maxAge -> next.deadline(maxAge, activity));
    Optional<Duration> untilWrite =
        record(lease, outcome, next.live(openEnded ? null : remainder.end(), deadline));
    return Requeue.after(
        granter.untilNext(lease, outcome),
        untilWrite.orElse(remainder.left()),
        deadline.map(due -> due.untilChange(time.now())).orElse(remainder.left()),
        follows ? activity.duration().dividedBy(3) : remainder.left(),
        remainder.left());
  }

  /**
   * Only a deadline that the lease has announced can pass, and only if the policy still says so.
   */
  private Optional<LeaseDeadline> passedDeadline(ReaderLease lease, HolderActivity activity) {
    Instant announced = lease.getStatus().deadline();
    if (announced == null || time.now().isBefore(announced)) {
      return Optional.empty();
    }
    if (lease.getStatus().holds(Condition.READY) && !Leases.isGranted(lease)) {
      return Optional.empty(); // A move that has not been tried yet may have come in time.
    }
    LeaseStatusFactory unchanged =
        statusFactory(lease, LeaseOutcome.of(lease, ConditionReason.PENDING, ""));
    return leased
        .rereadMaxAge(lease)
        .flatMap(maxAge -> unchanged.deadline(maxAge, activity))
        .filter(deadline -> deadline.hasPassed(time.now()));
  }

  /** For a lease that has reached its greatest age. Its status says when the pin goes. */
  private Optional<Duration> releaseWhenDue(ReaderLease lease) {
    Instant due = requireNonNull(lease.getStatus().expiresAt());
    LeaseOutcome shown = LeaseOutcome.maxAgeReached(lease);
    boolean keepsPin = shown.hasPin() && time.now().isBefore(due);
    end(lease, keepsPin ? shown : shown.withoutPin(), due, null);
    return keepsPin ? Requeue.after(Duration.between(time.now(), due)) : finished(lease);
  }

  private void end(
      ReaderLease lease, LeaseOutcome outcome, Instant end, @Nullable String lastFollowedRenewal) {
    record(lease, outcome, statusFactory(lease, outcome).ended(end, lastFollowedRenewal));
  }

  private LeaseStatusFactory statusFactory(ReaderLease lease, LeaseOutcome outcome) {
    return new LeaseStatusFactory(lease, outcome, leased.pinnedBytes(lease), time.now());
  }

  /**
   * The write is conditional, so a renewal that we have not seen makes it fail, and the pin that it
   * would have ended stays.
   *
   * @return when to come back, if the write has been put off
   */
  private Optional<Duration> record(
      ReaderLease lease, LeaseOutcome outcome, ReaderLeaseStatus status) {
    String uid = lease.getMetadata().getUid();
    Optional<String> oldPin = lease.getStatus().pin();
    if (!outcome.isGranted()) {
      timers.setJoinable(uid, false);
    }
    Optional<Duration> delay = throttle.delay(lease, status);
    if (delay.isEmpty()) {
      statuses.write(lease, status);
    }
    timers.setJoinable(uid, outcome.isGranted());
    if (outcome.reason() != ConditionReason.PENDING) {
      granter.finish(uid);
    }
    if (!oldPin.equals(status.pin())) {
      oldPin.ifPresent(key -> granter.release(lease, key));
    }
    return delay;
  }

  private static LeaseOutcome expired(ReaderLease lease, HolderActivity activity) {
    String message =
        activity.heldUntil() != null
            ? "The hold ended at %s. A later spec.expiresAt takes it up again, if the version is still there."
                .formatted(activity.heldUntil())
            : "The lease was not renewed for %s. A renewal takes it up again, if the version is still there."
                .formatted(Durations.format(activity.duration()));
    return LeaseOutcome.of(lease, ConditionReason.EXPIRED, message).withoutPin();
  }

  /**
   * Deletes a lease that has ended when its spec says so, unless a renewal comes first. A followed
   * Lease is polled. Every other renewal comes as an event.
   */
  private Optional<Duration> finished(ReaderLease lease) {
    Optional<Duration> untilDeletion =
        Leases.deletionTime(lease).map(due -> Duration.between(time.now(), due));
    if (untilDeletion.filter(Duration::isNegative).isPresent()) {
      api.deleteIfUnchanged(lease);
      return Optional.empty();
    }
    if (lease.getSpec().leaseRef() != null && Leases.is(lease, ConditionReason.EXPIRED)) {
      return Requeue.after(Requeue.POLL);
    }
    return untilDeletion.flatMap(Requeue::after);
  }

  @Override
  protected void forget(ReaderLease deleted) {
    timers.forget(deleted.getMetadata().getUid());
    binder.forget(deleted.getMetadata().getUid());
    throttle.forget(deleted.getMetadata().getUid());
    background.run(
        deleted, tables.bucket(TableRefs.of(deleted)), () -> granter.releaseDeleted(deleted));
  }
}

package dev.squire.operator.storage;

import dev.squire.Time;
import dev.squire.store.ObjectStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Holds the one {@link BucketBudget} of each bucket. */
public final class BucketBudgets {
  private static final Set<String> SENDS_NO_REQUEST =
      Set.of("uri", "close", "equals", "hashCode", "toString");

  private final double configured;
  private final Time time;
  private final GrantPriority grantPriority;
  private final Map<String, BucketBudget> byBucket = new ConcurrentHashMap<>();

  /**
   * @param perSecond the administrator's limit for each bucket
   */
  public BucketBudgets(OptionalInt perSecond, Time time) {
    if (perSecond.orElse(1) < 1) {
      throw new IllegalArgumentException(
          "squire.max-requests-per-second must be at least 1. Leave it out for no limit.");
    }
    this.configured = perSecond.isPresent() ? perSecond.getAsInt() : Double.POSITIVE_INFINITY;
    this.time = time;
    this.grantPriority = new GrantPriority(time);
  }

  /** It holds for all buckets, since they share the operator's processor. */
  public GrantPriority grantPriority() {
    return grantPriority;
  }

  public BucketBudget of(TableAccess access) {
    double limit = access.uri().localPath().isPresent() ? Double.POSITIVE_INFINITY : configured;
    return byBucket.computeIfAbsent(access.bucket(), unused -> new BucketBudget(limit, time));
  }

  /**
   * The same store, for work that can wait: each call takes its turn after grants, and under the
   * budget. The wait is not in the client, which leases share and whose timeout would count it.
   */
  public ObjectStore paced(ObjectStore store, TableAccess access) {
    BucketBudget budget = of(access);
    InvocationHandler inTurn =
        (proxy, method, arguments) -> {
          if (!SENDS_NO_REQUEST.contains(method.getName())) {
            grantPriority.awaitTurn();
            budget.awaitTurn();
          }
          try {
            return method.invoke(store, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (ObjectStore)
        Proxy.newProxyInstance(
            ObjectStore.class.getClassLoader(), new Class<?>[] {ObjectStore.class}, inTurn);
  }
}

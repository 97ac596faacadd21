package dev.squire.operator.app;

import static java.util.Objects.requireNonNullElse;

import dev.squire.Environment;
import dev.squire.operator.config.Settings;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Lets one replica work at a time. A leader that falls silent may still be at work, so its Lease
 * must lapse. It is given up sooner only for a leader that is known to have stopped.
 */
@Singleton
final class LeaderElection {
  private static final Logger LOG = Logger.getLogger(LeaderElection.class);
  private static final String LEASE_NAME = "squire-leader";

  // Kubernetes' own. With shorter ones, each hiccup of the API server would end the leader.
  private static final Duration LEASE_DURATION = Duration.ofSeconds(15);
  private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);

  /** A standby waits up to 2.2 times this between its looks at the Lease. */
  private static final Duration RETRY_PERIOD = Duration.ofSeconds(1);

  private final KubernetesClient client;
  private final boolean enabled;
  private final String identity;
  private final IdentityLocks locks;

  @SuppressWarnings("UnusedVariable") // A channel that is collected would lose its lock.
  private @Nullable FileChannel ownLock;

  private volatile boolean elected;
  private volatile boolean stopping;

  LeaderElection(
      KubernetesClient client, Settings settings, Environment environment, MeterRegistry meters) {
    this.client = client;
    this.enabled = settings.leaderElection();
    String host = requireNonNullElse(System.getenv("HOSTNAME"), "squire");
    this.identity = host + "_" + environment.newId();
    // Apart for each host, since a volume that pods share may not share its locks.
    this.locks = new IdentityLocks(settings.workDir().resolve("identities-" + host));
    Gauge.builder("squire.leader", () -> elected || !enabled ? 1 : 0)
        .description("1 on the replica that works, and 0 on a standby")
        .register(meters);
  }

  @Produces
  @Dependent
  @Unremovable
  @SuppressWarnings("deprecation") // The builder cannot make a subclass.
  @Nullable LeaderElectionConfiguration election() {
    if (!enabled) {
      return null;
    }
    return new LeaderElectionConfiguration(
        LEASE_NAME,
        client.getNamespace(),
        LEASE_DURATION,
        RENEW_DEADLINE,
        RETRY_PERIOD,
        identity,
        new LeaderCallbacks(() -> elected = true, () -> elected = false, leader -> {}),
        /* exitOnStopLeading= */ true) {
      // Calling System.exit from a shutdown hook never returns.
      @Override
      public boolean isExitOnStopLeading() {
        return !stopping;
      }
    };
  }

  /** Before the caches fill, so that a standby, whose caches are full, need not wait for them. */
  void beforeReconcilersStart(@Observes @Priority(0) StartupEvent event) {
    if (!enabled) {
      return;
    }
    try {
      // The Lease comes first. An operator that is starting has a file and no lock for a moment,
      // but one that the Lease names already is past that.
      Optional<Lease> lease = read(client);
      Set<String> ended = locks.removeEnded();
      ownLock = locks.hold(identity);
      if (lease.filter(held -> ended.contains(holder(held))).isPresent()) {
        LOG.infof("The leader %s has ended. Giving up its Lease.", holder(lease.get()));
        giveUp(client, lease.get());
      }
    } catch (IOException | KubernetesClientException e) {
      LOG.warnf(
          "After a crash, the next leader may have to wait for the Lease to lapse. Check the setting squire.work-dir, and the right to update the Lease %s. %s",
          LEASE_NAME, e);
    }
  }

  void beforeReconcilersStop(@Observes @Priority(1) ShutdownEvent event) {
    stopping = true;
  }

  void afterReconcilersStop(
      @Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) ShutdownEvent event) {
    if (!enabled) {
      return;
    }
    // The shared client has been closed with the reconcilers.
    try (KubernetesClient last =
        new KubernetesClientBuilder().withConfig(client.getConfiguration()).build()) {
      read(last)
          .filter(lease -> identity.equals(holder(lease)))
          .ifPresent(lease -> giveUp(last, lease));
    } catch (KubernetesClientException e) {
      LOG.warnf(
          "Could not give up leadership, so the standby must wait for it to lapse: %s",
          e.getMessage());
    }
  }

  private static Optional<Lease> read(KubernetesClient client) {
    return Optional.ofNullable(client.leases().withName(LEASE_NAME).get());
  }

  private static String holder(Lease lease) {
    return requireNonNullElse(lease.getSpec().getHolderIdentity(), "");
  }

  /** The write is conditional, and so fails if another has taken the Lease since it was read. */
  private static void giveUp(KubernetesClient client, Lease lease) {
    lease.getSpec().setHolderIdentity(null);
    lease.getSpec().setLeaseDurationSeconds(1);
    client.resource(lease).update();
  }
}

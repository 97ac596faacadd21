package dev.squire.operator.config;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What an administrator can set. docs/reference/settings.md has the same list. */
@ConfigMapping(prefix = "squire")
public interface Settings {
  /** Where workers run. */
  enum Executor {
    JOB,
    PROCESS
  }

  /** By default Jobs inside a cluster, and processes outside one. */
  Optional<Executor> executor();

  /** The launcher that the process executor runs. */
  @WithDefault("squire")
  String cli();

  /** Where the process executor keeps its workers' output. */
  @WithDefault("${java.io.tmpdir}/squire-runs-${user.name}")
  Path workDir();

  /** The image that the job executor runs. */
  @WithDefault("localhost/squire:dev")
  String workerImage();

  /** The pod template that the job executor starts from, in YAML. */
  @WithDefault("spec: {containers: [{}]}")
  String workerTemplate();

  /** How long a worker may wait for a node. An autoscaler gives a new one a quarter of an hour. */
  @WithDefault("30m")
  Duration workerSchedulingTimeout();

  /** How long the Job of a worker that has ended stays, for its logs. */
  @WithDefault("1h")
  Duration finishedWorkerTtl();

  /** How many workers run at once. */
  @WithDefault("8")
  int maxConcurrentRuns();

  /** For each bucket, from the operator and all its workers together. No limit by default. */
  OptionalInt maxRequestsPerSecond();

  /** The namespaces to watch. All of them by default. */
  Optional<List<String>> namespaces();

  @WithDefault("false")
  boolean leaderElection();

  /** Whether the operator and its workers log in JSON. */
  @WithDefault("false")
  boolean jsonLogs();

  /** How often tables and the pins of granted leases are looked at. */
  @WithDefault("30s")
  Duration observeInterval();

  /** The longest time between two looks at a table that has long stayed the same. */
  @WithDefault("10m")
  Duration idleObserveInterval();

  /** The directories that local tables may lie under. */
  Optional<List<Path>> fileRoots();

  /** The only endpoints that tables and databases may name. Any by default. */
  Optional<List<String>> allowedEndpoints();

  /** The variables that a policy may give its workers, besides those that tune an engine. */
  Optional<List<String>> allowedWorkerEnv();

  /** Entries {@code namespace=s3://bucket/prefix}: where tables may use the operator's identity. */
  Optional<List<String>> identityGrants();
}

package dev.squire.cleanup.plan;

import dev.squire.Progress;
import dev.squire.cleanup.usage.FileUsage;
import dev.squire.cleanup.usage.UsageCache;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.ManifestScan;
import dev.squire.lance.Table;
import dev.squire.store.StoreException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Plans a cleanup, and reads no more manifests than the plan depends on.
 *
 * <ul>
 *   <li>If nothing could go whatever the manifests say, none but the heads is read.
 *   <li>Before anything goes, every surviving manifest is read, unless it is cached.
 *   <li>An expiring manifest can only show that a young file is no write in flight. It is read only
 *       while such a file is left. Leaving one unread can keep a file, but never lose one.
 *   <li>With an undo window every manifest counts, since those that wait keep their files.
 * </ul>
 */
public final class ManifestLoader {
  /** How many times more expiring manifests are read in each round than in the one before. */
  private static final int GROWTH = 8;

  private final Table table;
  private final FileUsage usage;
  private final CleanupSettings settings;
  private final Progress progress;

  /** So many manifests are read side by side. For no more than these, a cache saves nothing. */
  private final int parallelism;

  private PlanInputs inputs;
  private boolean cacheWasRead;
  private int manifestsInCache;
  private List<ManifestFile> uncached = List.of();

  public ManifestLoader(
      Table table, PlanInputs inputs, CleanupSettings settings, Progress progress) {
    this.table = table;
    this.inputs = inputs;
    this.usage = inputs.usage();
    this.settings = settings;
    this.progress = progress;
    this.parallelism = table.environment().parallelism();
  }

  PlanInputs inputs() {
    return inputs;
  }

  CleanupSettings settings() {
    return settings;
  }

  /** Goes on with the same look at the table and other files, so that nothing is read twice. */
  public void continueWith(PlanInputs withOtherFiles) {
    inputs = withOtherFiles;
    usage.useListing(inputs.files());
  }

  /** Reads every manifest whole, and asks no cache. */
  public CleanupPlan planFromEverything() {
    ManifestScan.run(
        table, untried(inputs.manifests()), settings.accepted(), usage.listener(), progress);
    return new CleanupPlanner(inputs, settings).plan();
  }

  public CleanupPlan plan() {
    List<ManifestFile> all = inputs.manifests();
    if (all.size() <= parallelism) {
      return planFromEverything();
    }
    if (settings.keep().usesCalendar() || !inputs.window().isEmpty()) {
      load(all);
    }
    CleanupPlanner planner = new CleanupPlanner(inputs, settings);
    if (!planner.mayRemoveAnything()) {
      return planner.plan();
    }
    load(planner.surviving());
    if (settings.hasUndoWindow() || inputs.sweeps().anyIsSettling()) {
      // They keep their files, or else a wait goes on only if none of them needs the file.
      load(planner.expiring());
    }
    for (long most = 1; ; most *= GROWTH) {
      CleanupPlan plan = planner.plan();
      List<ManifestFile> sample = ManifestSampler.choose(plan, most);
      if (sample.isEmpty()) {
        return plan;
      }
      read(sample);
    }
  }

  /** Whether a later run would be spared many reads, or a cache that is mostly of no use. */
  public boolean isWorthCaching(CleanupPlan plan) {
    Set<ManifestFile> gone =
        new HashSet<>(LazyLists.joined(plan.expired(), plan.ending().copies()));
    return manifestsInCache > 2L * lasting(plan).size()
        || uncached.stream().filter(file -> !gone.contains(file)).count() > parallelism;
  }

  /** Returns a warning if the store turns the cache down, which must not hold up the cleanup. */
  public Optional<String> saveCache(CleanupPlan plan, String tableId) {
    UsageCache cache = new UsageCache(table, tableId, settings.accepted());
    try {
      if (lasting(plan).size() > parallelism) {
        cache.save(lasting(plan), usage);
      } else {
        cache.remove();
      }
      return Optional.empty();
    } catch (StoreException e) {
      return Optional.of(
          "The cache was not updated, so the next run takes longer. " + e.getMessage());
    }
  }

  private static List<ManifestFile> lasting(CleanupPlan plan) {
    return LazyLists.joined(plan.surviving(), plan.stayingCopies());
  }

  /** From the cache where it can, and otherwise by reading. */
  public void load(List<ManifestFile> manifests) {
    if (!cacheWasRead) {
      cacheWasRead = true;
      String tableId = inputs.tableId();
      if (tableId != null) {
        manifestsInCache =
            new UsageCache(table, tableId, settings.accepted()).load(inputs.manifests(), usage);
      }
      uncached = untried(inputs.manifests());
    }
    read(manifests);
  }

  private void read(List<ManifestFile> manifests) {
    ManifestScan.runAcrossAppends(
        table, untried(manifests), settings.accepted(), usage.listener(), progress);
  }

  private List<ManifestFile> untried(List<ManifestFile> manifests) {
    return manifests.stream().filter(usage::isUntried).toList();
  }
}

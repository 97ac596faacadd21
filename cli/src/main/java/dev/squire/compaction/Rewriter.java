package dev.squire.compaction;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.squire.engine.Change;
import dev.squire.engine.Session;
import dev.squire.upkeep.CompactionTask;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.compaction.Compaction;
import org.lance.compaction.CompactionMetrics;
import org.lance.compaction.CompactionOptions;
import org.lance.compaction.RewriteResult;
import org.lance.compaction.TaskData;

/** The engine's side of a compaction: executing tasks of one version, and committing them. */
final class Rewriter {
  /** The engine counts its batches in rows, and holds several at a time. */
  private static final long BATCH_BYTES = 8 << 20;

  private static final long MOST_BATCH_ROWS = 8192;

  private final Session session;
  private final long targetRows;
  private final long readVersion;
  private final Map<Long, FragmentMetadata> fragments = new HashMap<>();

  Rewriter(Session session, long targetRows) {
    this.session = session;
    this.targetRows = targetRows;
    this.readVersion = session.version().file().number();
    session
        .engine()
        .call("list fragments", Dataset::getFragments)
        .forEach(
            fragment ->
                fragments.put(Integer.toUnsignedLong(fragment.getId()), fragment.metadata()));
  }

  Rewritten execute(CompactionTask task) {
    long widestRow =
        task.sources().stream().mapToLong(source -> source.bytes() / source.rows()).max().orElse(0);
    CompactionOptions options =
        options()
            .withBatchSize(Math.max(1, Math.min(MOST_BATCH_ROWS, BATCH_BYTES / (widestRow + 1))))
            .build();
    RewriteResult result =
        session
            .engine()
            .call(
                "rewrite fragments",
                new org.lance.compaction.CompactionTask(
                        new TaskData(sources(task)), readVersion, options)
                    ::execute);
    return new Rewritten(
        task,
        result.getNewFragments(),
        ByteBuffer.wrap(Objects.requireNonNullElse(result.getRowAddrs(), new byte[0])));
  }

  Change change(List<Rewritten> batch) {
    return new Change() {
      @Override
      public void commit(Dataset dataset) {
        Compaction.commitCompaction(
            dataset, batch.stream().map(Rewriter.this::result).toList(), options().build());
      }

      @Override
      public boolean made(Step step) {
        Set<String> before = Rewritten.keysIn(step.before());
        Set<String> after = Rewritten.keysIn(step.after());
        Set<String> ours = batch.stream().flatMap(done -> done.keys().stream()).collect(toSet());
        return Collections.disjoint(before, ours) && !Collections.disjoint(after, ours);
      }
    };
  }

  private RewriteResult result(Rewritten done) {
    return new RewriteResult(
        new CompactionMetrics(0, 0, 0, 0),
        done.fragments(),
        sources(done.task()),
        readVersion,
        done.rowAddresses().hasRemaining() ? done.rowAddresses().array() : null);
  }

  private List<FragmentMetadata> sources(CompactionTask task) {
    return task.ids().stream().map(id -> requireNonNull(fragments.get(id))).toList();
  }

  // A deferred remap followed by index upkeep leaves indexes that give wrong answers.
  private CompactionOptions.Builder options() {
    return CompactionOptions.builder()
        .withTargetRowsPerFragment(targetRows)
        .withDeferIndexRemap(false);
  }
}

package dev.squire.operator.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.fake.FakeBucket;
import dev.squire.fake.MemoryStore;
import dev.squire.operator.FakeTime;
import dev.squire.store.ObjectStore;
import dev.squire.store.S3Settings;
import dev.squire.store.TableUri;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class BucketBudgetTest {
  private static final TableAccess A = access("s3://lake/a.lance");
  private static final TableAccess B = access("s3://lake/b.lance");
  private static final TableAccess ELSEWHERE = access("s3://other/a.lance");

  private final FakeTime time = new FakeTime();

  @Test
  void theOperatorAndItsWorkersLeaveAFifthForLeases() {
    BucketBudgets budgets = new BucketBudgets(OptionalInt.of(100), time);
    assertThat(timeFor(81, budgets, A)).isEqualTo(Duration.ofSeconds(1));

    budgets.of(B).setWorkers(3);
    time.sleep(Duration.ofSeconds(1));

    assertThat(timeFor(21, budgets, A)).isEqualTo(Duration.ofSeconds(1));
    assertThat(budgets.of(A).perWorker()).isEqualTo(20);
  }

  @Test
  void aThrottledRequestOfTheOperatorLimitsTheWorkersOfThatBucketAlone() {
    BucketBudgets budgets = new BucketBudgets(OptionalInt.empty(), time);
    assertThat(timeFor(200, budgets, A)).isZero();

    budgets.of(A).throttled();

    assertThat(budgets.of(B).perWorker()).isEqualTo(90);
    assertThat(budgets.of(ELSEWHERE).perWorker()).isInfinite();
  }

  @Test
  void pacedRequestsWaitForAGrant() {
    BucketBudgets budgets = new BucketBudgets(OptionalInt.empty(), time);

    assertThat(budgets.grantPriority().during(() -> timeFor(3, budgets, A)))
        .isEqualTo(GrantPriority.LONGEST_PAUSE);
  }

  private Duration timeFor(int requests, BucketBudgets budgets, TableAccess access) {
    ObjectStore store = budgets.paced(new MemoryStore(new FakeBucket()), access);
    long start = time.nanoTime();
    for (int request = 0; request < requests; request++) {
      store.stat("key");
    }
    return Duration.ofNanos(time.nanoTime() - start);
  }

  private static TableAccess access(String uri) {
    return new TableAccess(TableUri.parse(uri), S3Settings.from(Map.of()), "lake");
  }
}

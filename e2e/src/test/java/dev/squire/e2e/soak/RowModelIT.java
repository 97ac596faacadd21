package dev.squire.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.soak.RowModel.Change;
import dev.squire.e2e.soak.RowModel.Kind;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The soak is only as strict as its model. Version 1 has the row 0, and version 2 adds row 1. */
@Tag("slow")
class RowModelIT {
  private static final String ROW_0 = "0 label0";
  private static final String ROW_1 = "1 label1";
  private static final String ROW_2 = "2 label2";

  private final RowModel model = new RowModel();

  @BeforeEach
  void appendTwoRows() {
    model.end(model.beginAppend(1), true, 1);
    model.end(model.beginAppend(1), true, 2);
  }

  @Test
  void aVersionHasEachAcknowledgedRowOnceAndNoLaterOne() {
    assertThat(judge(2, ROW_0, ROW_1)).isEmpty();
    assertThat(judge(2, ROW_0)).containsExactly("Rows lost: 1, from id 1.");
    assertThat(judge(2, ROW_0, ROW_1, ROW_1)).containsExactly("Rows doubled: 1, from id 1.");
    assertThat(judge(1, ROW_0, ROW_1)).containsExactly("Rows not appended: 1, from id 1.");
    assertThat(judge(1, "0 label5")).containsExactly("Rows with a foreign label: 1, from id 0.");
  }

  @Test
  void aCommitOfUnknownOutcomeMayShowOrNot() {
    Change append = model.beginAppend(1);
    assertThat(model.settledIds()).isEqualTo(2);
    model.end(append, false, 3);
    model.end(model.begin(Kind.DELETE, row(0)), false, 4);

    assertThat(judge(4, ROW_0, ROW_1)).isEmpty();
    assertThat(judge(4, ROW_1, ROW_2)).isEmpty();
    assertThat(judge(3, ROW_1, ROW_2)).containsExactly("Rows lost: 1, from id 0.");
  }

  @Test
  void acknowledgedDeletesAndUpdatesShow() {
    model.end(model.begin(Kind.DELETE, row(0)), true, 3);
    model.end(model.begin(Kind.UPDATE, row(1)), true, 4);

    assertThat(judge(4, "1 updated")).isEmpty();
    assertThat(judge(4, ROW_0, ROW_1))
        .containsExactly(
            "Rows back after a delete: 1, from id 0.", "Rows without their update: 1, from id 1.");
    assertThat(judge(3, "1 updated")).containsExactly("Rows with a foreign update: 1, from id 1.");
  }

  @Test
  void aRestoreTakesBackWhatFollowedItsSource() {
    model.end(model.begin(Kind.DELETE, row(0)), true, 3);
    model.restored(4, 1);
    model.end(model.beginAppend(1), true, 5);
    model.restored(6, 3);

    assertThat(judge(5, ROW_0, ROW_2)).isEmpty();
    assertThat(judge(5, ROW_1, ROW_2))
        .containsExactly("Rows lost: 1, from id 0.", "Rows not appended: 1, from id 1.");
    assertThat(judge(6, ROW_1)).isEmpty();
  }

  private List<String> judge(long version, String... rows) {
    return model.judge(version, Scan.of(List.of(rows)));
  }

  private static BitSet row(int id) {
    return BitSet.valueOf(new long[] {1L << id});
  }
}

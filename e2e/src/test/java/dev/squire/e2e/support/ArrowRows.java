package dev.squire.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The test rows as one Arrow batch. */
final class ArrowRows extends ArrowReader {
  private static final int DIMENSIONS = 8;

  private final int firstId;
  private final int count;
  private final IntFunction<String> label;
  private boolean loaded;

  ArrowRows(BufferAllocator allocator, int firstId, int count, IntFunction<String> label) {
    super(allocator);
    this.firstId = firstId;
    this.count = count;
    this.label = label;
  }

  static float[] vector(long id) {
    float[] vector = new float[DIMENSIONS];
    for (int d = 0; d < DIMENSIONS; d++) {
      vector[d] = (float) (id * (2L * d + 3) * 7919 % 10007) / 10007f;
    }
    return vector;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    if (loaded) {
      return false;
    }
    VectorSchemaRoot root = getVectorSchemaRoot();
    root.allocateNew();
    FixedSizeListVector vectors = (FixedSizeListVector) root.getVector("vector");
    for (int row = 0; row < count; row++) {
      int id = firstId + row;
      ((BigIntVector) root.getVector("id")).setSafe(row, id);
      ((VarCharVector) root.getVector("label")).setSafe(row, label.apply(id).getBytes(UTF_8));
      vectors.setNotNull(row);
      for (int d = 0; d < DIMENSIONS; d++) {
        ((Float4Vector) vectors.getDataVector()).setSafe(row * DIMENSIONS + d, vector(id)[d]);
      }
    }
    root.setRowCount(count);
    loaded = true;
    return true;
  }

  @Override
  protected Schema readSchema() {
    Field item = Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
    return new Schema(
        List.of(
            Field.notNullable("id", new ArrowType.Int(64, true)),
            Field.nullable("label", new ArrowType.Utf8()),
            new Field(
                "vector",
                FieldType.nullable(new ArrowType.FixedSizeList(DIMENSIONS)),
                List.of(item))));
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}
}

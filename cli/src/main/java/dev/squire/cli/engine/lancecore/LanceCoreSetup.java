package dev.squire.cli.engine.lancecore;

import io.questdb.jar.jni.JarJniLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.WriteParams;

/** What {@code libexec/prepare} needs of lance-core. */
public final class LanceCoreSetup {
  private LanceCoreSetup() {}

  /**
   * @throws UnsatisfiedLinkError if there is none for this platform
   */
  public static void unpackNativeLibrary(Path directory) throws IOException {
    String resource = JarJniLoader.resource("/nativelib", "lance_jni");
    Path library = Path.of(directory.toString(), resource);
    Path unfinished = Path.of(library + ".part");
    Files.createDirectories(library.getParent());
    JarJniLoader.unpack(LanceCoreSetup.class, resource, unfinished);
    Files.move(unfinished, library);
  }

  /** Makes a table with this many versions that change its config, and then two fragments. */
  @SuppressWarnings("deprecation") // The replacements need several times the code.
  public static void createTable(String uri, int versions) {
    Schema schema = new Schema(List.of(Field.nullable("id", new ArrowType.Int(64, true))));
    try (RootAllocator allocator = new RootAllocator();
        VectorSchemaRoot rows = VectorSchemaRoot.create(schema, allocator);
        Dataset table = Dataset.create(allocator, uri, schema, new WriteParams.Builder().build())) {
      for (int version = 0; version < versions; version++) {
        table.updateConfig(Map.of("version", String.valueOf(version)));
      }
      rows.allocateNew();
      rows.setRowCount(2);
      List<FragmentMetadata> fragments =
          Fragment.create(
              uri, allocator, rows, new WriteParams.Builder().withMaxRowsPerFile(1).build());
      Dataset.commitAppend(uri, Optional.of(table.version()), fragments, Map.of()).close();
    }
  }
}

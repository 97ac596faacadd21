package dev.squire.e2e.cluster;

import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import software.amazon.awssdk.core.sync.RequestBody;

/** A directory in MinIO with copies of one real table, which was last written a day ago. */
final class IdleTables {
  private static final String DIRECTORY = "idle";

  private IdleTables() {}

  /** Makes t0, t1 and so on, and returns the directory's URI. */
  static String make(int count) {
    upload(Tables.withVersions(Place.onDisk(), 1).place(), DIRECTORY + "/t0.lance/");
    // On one disk MinIO has no index beside its files, so links there are as good as uploads.
    Path original = Minio.get().directory().resolve(Minio.BUCKET + "/" + DIRECTORY + "/t0.lance");
    try (Stream<Path> walk = Files.walk(original)) {
      List<Path> files = walk.filter(Files::isRegularFile).toList();
      for (int table = 1; table < count; table++) {
        for (Path file : files) {
          Path copy =
              original.resolveSibling("t" + table + ".lance").resolve(original.relativize(file));
          Files.createDirectories(copy.getParent());
          Files.createLink(copy, file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return "s3://" + Minio.BUCKET + "/" + DIRECTORY;
  }

  private static void upload(Place table, String prefix) {
    String written = Instant.now().minus(Duration.ofDays(1)).toString();
    for (String key : table.objects().keySet()) {
      Minio.get()
          .client()
          .putObject(
              request ->
                  request
                      .bucket(Minio.BUCKET)
                      .key(prefix + key)
                      .overrideConfiguration(
                          with -> with.putHeader("X-Minio-Source-Mtime", written)),
              RequestBody.fromFile(table.path().resolve(key)));
    }
  }
}

package dev.squire.cli.startup;

import dev.squire.cli.Squire;
import dev.squire.cli.engine.lancecore.LanceCoreSetup;
import dev.squire.cli.program.ExitCode;
import dev.squire.store.ObjectStore;
import dev.squire.store.RequestLimits;
import dev.squire.store.Stores;
import dev.squire.store.TableUri;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Goes through Squire's usual work on a throw-away table, so that {@code libexec/prepare} learns
 * which classes to archive. It also unpacks Lance's native library, and saves the help.
 */
final class ClassArchiveTraining {
  private ClassArchiveTraining() {}

  /** Takes an empty directory. */
  public static void main(String[] arguments) throws IOException {
    Files.writeString(Path.of(System.getProperty("squire.unpacked"), "help"), run("--help"));
    useS3();
    try {
      LanceCoreSetup.unpackNativeLibrary(Path.of(System.getProperty("squire.unpacked")));
      useTable(Path.of(arguments[0], "training.lance").toString());
    } catch (UnsatisfiedLinkError e) {
      System.err.println("squire: commands that commit will not work here: " + e.getMessage());
    }
  }

  private static void useS3() throws IOException {
    try (TrainingBucket bucket = new TrainingBucket();
        ObjectStore store =
            Stores.open(TableUri.parse("s3://training"), bucket.settings(), RequestLimits.BRISK)) {
      store.estimateTime("_versions/");
      store.list("_versions/");
      store.put("present", new byte[1]);
      store.create("present", new byte[1]);
      for (String key : List.of("present", "absent")) {
        store.stat(key);
        store.read(key, 0, 1);
      }
      store.delete(List.of("present"));
    }
  }

  private static void useTable(String uri) {
    LanceCoreSetup.createTable(uri, 40);
    run("versions", uri);
    run("verify", uri);
    run("inspect", uri, "--engine=bundled");
    run("compact", uri, "--run-id=training", "--engine=bundled");
    run("hold", uri, "--", "sh", "-c", ":");
    for (String keep : List.of("--keep-last=30", "--keep-last=1")) {
      run("cleanup", uri, keep, "--keep-within=0s", "--settle=0s", "--allow-unsafe", "-o=json");
    }
  }

  /** Returns what it prints. */
  private static String run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter errors = new StringWriter();
    if (Squire.run(arguments, Map.of(), new PrintWriter(out), new PrintWriter(errors))
        != ExitCode.DONE) {
      throw new IllegalStateException("squire " + arguments[0] + " failed: " + errors);
    }
    return out.toString();
  }
}

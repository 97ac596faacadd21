package io.questdb.jar.jni;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Loads lance-core's native library from where the installation has it unpacked. The original
 * writes its 180 MB into the temporary directory at every start, and cannot be told not to.
 */
public interface JarJniLoader {
  /** Called by lance-core, which fixes the signature. */
  static void loadLib(Class<?> owner, String resourceDirectory, String name) {
    String resource = resource(resourceDirectory, name);
    String unpacked = System.getProperty("squire.unpacked");
    if (unpacked != null && Files.exists(Path.of(unpacked, resource))) {
      System.load(Path.of(unpacked, resource).toAbsolutePath().toString());
      return;
    }
    try {
      Path copy = Files.createTempFile("squire-", System.mapLibraryName(name));
      try {
        unpack(owner, resource, copy);
        System.load(copy.toString());
      } finally {
        Files.delete(copy);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Could not unpack lance-core's native library: " + e, e);
    }
  }

  /** The name in the jar of this platform's library, and its path where it is unpacked. */
  static String resource(String resourceDirectory, String name) {
    return resourceDirectory + "/" + platform() + "/" + System.mapLibraryName(name);
  }

  /** Copies the library into a file, which keeps its permissions if it exists. */
  static void unpack(Class<?> owner, String resource, Path target) throws IOException {
    try (InputStream library = owner.getResourceAsStream(resource)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("lance-core has no native library for " + platform());
      }
      try (OutputStream out = Files.newOutputStream(target)) {
        library.transferTo(out);
      }
    }
  }

  private static String platform() {
    String system = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
    String processor = System.getProperty("os.arch");
    return system + "-" + (processor.matches("amd64|x86_64") ? "x86-64" : processor);
  }
}

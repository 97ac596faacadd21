package io.questdb.jar.jni;

/**
 * In the image, takes the place of the class through which lance-core loads its native library.
 * That one unpacks 180 MB into the temporary directory at every start, and cannot be told not to.
 */
public interface JarJniLoader {
  static void loadLib(Class<?> owner, String resourceDirectory, String name) {
    System.loadLibrary(name);
  }
}

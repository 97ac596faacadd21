package dev.squire.cleanup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The first 128 bits of a SHA-256, which stand for a name in a fifth of its memory. */
record Fingerprint(long high, long low) {
  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(Fingerprint::newDigest);

  static Fingerprint of(String name) {
    return of(ByteBuffer.wrap(name.getBytes(UTF_8)));
  }

  static Fingerprint of(ByteBuffer content) {
    MessageDigest digest = SHA_256.get();
    digest.update(content);
    ByteBuffer hash = ByteBuffer.wrap(digest.digest());
    return new Fingerprint(hash.getLong(), hash.getLong());
  }

  private static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java has SHA-256.", e);
    }
  }
}

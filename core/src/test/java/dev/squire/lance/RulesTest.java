package dev.squire.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A cache that outlives a change of the rules says that a manifest needs less than it does, and
 * cleanup then deletes the rest. Examples would miss the very case that a change is made for, so
 * this goes by the code itself. Voiding the caches needlessly costs one slow run.
 */
class RulesTest {
  private static final List<String> SOURCES =
      List.of(
          "cleanup/usage/NameHash",
          "cleanup/usage/FileUsage",
          "cleanup/usage/UsageCache",
          "lance/AppendCandidates",
          "lance/AppendRun",
          "lance/FeatureClassifier",
          "lance/FeatureFlags",
          "lance/FileKind",
          "lance/FileReference",
          "lance/FileReferences",
          "lance/ManifestReader",
          "lance/ManifestScan",
          "lance/TransactionReader",
          "lance/UnparsedManifest",
          "lance/FileUnits",
          "store/PercentCoding");

  /** Keeps group 1, a string, and drops the digest itself, imports, comments and layout. */
  private static final Pattern NOISE =
      Pattern.compile(
          "\"[0-9a-f]{16} \"|(\"(?:[^\"\\\\\\n]|\\\\.)*+\")|(?m:^import .*)|//.*|(?s:/\\*.*?\\*/)|\\s+");

  @Test
  void aChangeToWhatAManifestNeedsVoidsEveryCache() throws IOException, NoSuchAlgorithmException {
    MessageDigest code = MessageDigest.getInstance("SHA-256");
    for (String name : SOURCES) {
      code.update(codeOf(name).getBytes(UTF_8));
    }
    // Most of this class has nothing to do with files.
    Stream.of(codeOf("lance/Manifest").split(";"))
        .filter(
            statement -> statement.matches(".*(FileReferences|FeatureClassifier|DeletedRows)\\..*"))
        .forEach(statement -> code.update(statement.getBytes(UTF_8)));
    String digest = HexFormat.of().formatHex(code.digest(), 0, 8);

    assertThat(ManifestScan.RULES)
        .withFailMessage(
            "The code that finds what a manifest needs has changed. Void the caches: start ManifestScan.RULES with \"%s \".",
            digest)
        .startsWith(digest + " ");
  }

  private static String codeOf(String name) throws IOException {
    String source = Files.readString(Path.of("src/main/java/dev/squire", name + ".java"));
    return NOISE.matcher(source).replaceAll("$1");
  }
}

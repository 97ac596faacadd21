package dev.squire.lance;

import static java.util.Comparator.comparingLong;

import dev.squire.RefusedException;
import dev.squire.store.PercentCoding;
import dev.squire.store.StoredObject;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lance's names for manifests, under both of its schemes. */
public final class ManifestNames {
  static final String DIRECTORY = FileKind.MANIFEST.directory();
  static final String BRANCH_ROOTS = "tree/";

  private static final Pattern NAME = Pattern.compile("(d?)(\\d{1,20})\\.manifest(-[^/]+)?");
  private static final int INVERTED_DIGITS = 20;

  private ManifestNames() {}

  static String rootOf(String branch) {
    return branch.equals(VersionId.MAIN) ? "" : BRANCH_ROOTS + branch + "/";
  }

  /** The keys that a version may have, the more common first. */
  static List<String> keysOf(VersionId id) {
    String root = rootOf(id.branch());
    return List.of(key(root, id.number(), true), key(root, id.number(), false));
  }

  /** The key of a version, in the naming scheme of an attached manifest. */
  public static String keyLike(ManifestFile basis, String root, long number) {
    return key(root, number, isInverted(basis));
  }

  private static String key(String root, long number, boolean inverted) {
    return root + DIRECTORY + Long.toUnsignedString(inverted ? ~number : number) + ".manifest";
  }

  /** The root of whichever table or branch the key is a manifest of, if it looks like one. */
  static Optional<String> rootAbove(String key) {
    int name = key.lastIndexOf('/') + 1;
    int directory = name - DIRECTORY.length();
    boolean manifest =
        key.startsWith(DIRECTORY, directory)
            && (directory == 0 || key.charAt(directory - 1) == '/')
            && !key.startsWith(".", name)
            && (key.endsWith(".manifest") || key.indexOf(".manifest-", name) >= 0);
    return manifest ? Optional.of(key.substring(0, directory)) : Optional.empty();
  }

  /**
   * Empty unless the object is a manifest of this table or of one of its branches.
   *
   * @throws RefusedException if it looks like one but its name has no known form
   */
  public static Optional<ManifestFile> parse(StoredObject object) {
    return rootAbove(object.key())
        .filter(
            root -> root.isEmpty() || (root.startsWith(BRANCH_ROOTS) && !root.equals(BRANCH_ROOTS)))
        .map(root -> parse(object, root));
  }

  static Stream<ManifestFile> among(List<StoredObject> objects) {
    return objects.stream().flatMap(object -> parse(object).stream());
  }

  private static ManifestFile parse(StoredObject object, String root) {
    Matcher name = NAME.matcher(object.key().substring(root.length() + DIRECTORY.length()));
    if (!name.matches() || new BigInteger(name.group(2)).bitLength() > Long.SIZE) {
      throw unexpectedName(object);
    }
    boolean detached = !name.group(1).isEmpty();
    long written = Long.parseUnsignedLong(name.group(2));
    long number = !detached && name.group(2).length() == INVERTED_DIGITS ? ~written : written;
    if (detached != (number < 0) || root.equals(BRANCH_ROOTS + VersionId.MAIN + "/")) {
      throw unexpectedName(object);
    }
    ManifestFile.Kind kind =
        name.group(3) != null
            ? ManifestFile.Kind.STAGING
            : detached ? ManifestFile.Kind.DETACHED : ManifestFile.Kind.ATTACHED;
    String branch =
        root.isEmpty()
            ? VersionId.MAIN
            : PercentCoding.decode(root.substring(BRANCH_ROOTS.length(), root.length() - 1));
    return new ManifestFile(object, root, new VersionId(branch, number), kind);
  }

  /** The attached manifests of one branch, oldest first. */
  static List<ManifestFile> chain(Stream<ManifestFile> ofOneBranch) {
    List<ManifestFile> chain =
        ofOneBranch
            .filter(file -> file.kind() == ManifestFile.Kind.ATTACHED)
            .sorted(comparingLong(ManifestFile::number))
            .toList();
    for (int i = 1; i < chain.size(); i++) {
      ManifestFile before = chain.get(i - 1);
      ManifestFile file = chain.get(i);
      if (isInverted(before) != isInverted(file) || before.number() == file.number()) {
        throw new RefusedException(
            "MixedManifestNames",
            "%s and %s follow different naming schemes. Let Lance finish migrating the manifest names."
                .formatted(before.key(), file.key()));
      }
    }
    return chain;
  }

  /** Whether its name is of the scheme in which the newest sorts first. */
  static boolean isInverted(ManifestFile file) {
    return file.key().length() - file.key().lastIndexOf('/') - 1
        == INVERTED_DIGITS + ".manifest".length();
  }

  private static RefusedException unexpectedName(StoredObject object) {
    return new RefusedException(
        "UnknownManifestName",
        "%s looks like a manifest, but Lance gives none such a name. Move it out of the table, or upgrade Squire."
            .formatted(object.key()));
  }
}

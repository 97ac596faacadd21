package dev.squire.lance;

import java.util.regex.Pattern;

/**
 * A protobuf field or a feature flag whose effect on files Squire cannot vouch for.
 *
 * @param name such as {@code Manifest.99} or {@code flag.40}
 * @param acceptable false if it is known to hide files, so that no setting may wave it through
 */
public record Feature(String name, boolean acceptable) {
  private static final Pattern NAME = Pattern.compile("([A-Z][A-Za-z]*|flag)\\.\\d+");

  /**
   * @throws IllegalArgumentException unless it has the form of a feature's name
   */
  public static String checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "'%s' names no field or flag. Write it as the refusal did, such as Manifest.99 or flag.40."
              .formatted(name));
    }
    return name;
  }
}

package dev.squire.store;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The spellings of a table's location. */
final class TableUris {
  private static final Pattern WITH_SCHEME =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(/.*)", Pattern.DOTALL);
  private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]*");

  private TableUris() {}

  static TableUri parse(String text) {
    String uri = text.strip();
    if (uri.isEmpty() || uri.chars().anyMatch(Character::isISOControl)) {
      throw invalid(text, "it is empty or holds a control character");
    }
    Matcher match = WITH_SCHEME.matcher(uri);
    if (!match.matches()) {
      return local(uri, uri);
    }
    String scheme = match.group(1).toLowerCase(Locale.ROOT);
    String rest = match.group(2);
    if (scheme.equals("s3+ddb")) {
      throw new TableUri.ExternalStoreException(
          "'%s' uses an external manifest store (s3+ddb), which Squire does not support: DynamoDB may hold versions that the bucket does not show. Clean this table with Lance."
              .formatted(uri));
    }
    if (rest.contains("?") || rest.contains("#")) {
      // Lance would cut the path here, and so open another table than the one we look at.
      throw invalid(uri, "it has a query or a fragment; a ? in a name is %3F and a # is %23");
    }
    return switch (scheme) {
      case "s3", "s3a" -> s3(uri, rest);
      case "file" -> file(uri, rest);
      default -> throw invalid(uri, "the scheme '" + scheme + "' is not supported");
    };
  }

  private static TableUri s3(String uri, String rest) {
    String[] parts = rest.replaceFirst("^//", "").split("/", 2);
    if (!BUCKET.matcher(parts[0]).matches()) {
      throw invalid(uri, "it names no bucket");
    }
    String path = parts.length < 2 ? "" : PercentCoding.decode(parts[1]).replaceAll("^/+|/+$", "");
    if (!path.isEmpty()
        && Stream.of(path.split("/")).anyMatch(segment -> segment.matches("\\.{0,2}"))) {
      throw invalid(uri, "its path holds '//', '.' or '..'");
    }
    return new TableUri.S3(parts[0], path);
  }

  private static TableUri file(String uri, String rest) {
    String path = rest.replaceFirst("^//(localhost(?=/))?", "");
    if (!path.startsWith("/")) {
      throw invalid(uri, "a file URI needs three slashes and an absolute path");
    }
    return local(uri, PercentCoding.decode(path));
  }

  private static TableUri local(String uri, String path) {
    try {
      return new TableUri.Local(Path.of(path).toAbsolutePath().normalize());
    } catch (InvalidPathException e) {
      throw invalid(uri, e.getReason());
    }
  }

  private static IllegalArgumentException invalid(String uri, String why) {
    return new IllegalArgumentException(
        "'%s' is not a table URI: %s. Write s3://bucket/path/table.lance, file:///path/table.lance or a path."
            .formatted(uri, why));
  }
}

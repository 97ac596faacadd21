package dev.squire.lance;

import static java.util.Comparator.comparing;

import java.util.Comparator;

/** A version of a table. The number means nothing without its branch. */
public record VersionId(String branch, long number) implements Comparable<VersionId> {
  public static final String MAIN = "main";

  private static final Comparator<VersionId> ORDER =
      comparing(VersionId::branch).thenComparingLong(VersionId::number);

  public static VersionId onMain(long number) {
    return new VersionId(MAIN, number);
  }

  @Override
  public int compareTo(VersionId other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return "version "
        + Long.toUnsignedString(number)
        + (branch.equals(MAIN) ? "" : " of branch " + branch);
  }
}

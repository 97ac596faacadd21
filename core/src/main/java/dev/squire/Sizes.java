package dev.squire;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers of bytes, as people read and write them. */
public final class Sizes {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,19}(?:\\.\\d{1,9})?) ?(?:([KMGTP])(i?))?B?");

  private Sizes() {}

  /**
   * As in Kubernetes, {@code 1G} is a power of ten and {@code 1Gi} a power of two.
   *
   * @throws IllegalArgumentException unless it is a size of at least one byte
   */
  public static long parse(String text) {
    Matcher size = SIZE.matcher(text.strip());
    if (size.matches()) {
      BigDecimal bytes = new BigDecimal(size.group(1));
      if (size.group(2) != null) {
        int power = "KMGTP".indexOf(size.group(2).toUpperCase(Locale.ROOT)) + 1;
        bytes =
            bytes.multiply(BigDecimal.valueOf(size.group(3).isEmpty() ? 1000 : 1024).pow(power));
      }
      if (bytes.compareTo(BigDecimal.ONE) >= 0 && bytes.toBigInteger().bitLength() < Long.SIZE) {
        return bytes.longValue();
      }
    }
    throw new IllegalArgumentException(
        "'%s' is not a size. Write a number of bytes above zero, or one such as 500Mi or 10G."
            .formatted(text));
  }

  public static String format(long bytes) {
    double amount = (double) bytes;
    int unit = 0;
    for (; amount >= 1024 && unit < UNITS.size() - 1; unit++) {
      amount /= 1024;
    }
    return String.format(Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", amount, UNITS.get(unit));
  }
}

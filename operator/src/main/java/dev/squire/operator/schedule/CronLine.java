package dev.squire.operator.schedule;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Five cron fields, read as a CronJob reads them. Java's cron libraries each differ from that, in
 * steps, in weekdays, or in how day and weekday combine.
 */
record CronLine(Field minute, Field hour, Field day, Field month, Field weekday) {
  private static final Pattern PART =
      Pattern.compile(
          "(?:[*?]|(?<from>[a-z]+|\\d{1,9})(?:-(?<to>[a-z]+|\\d{1,9}))?)(?:/(?<step>\\d{1,9}))?");
  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final List<String> WEEKDAYS =
      List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat");

  /** Sunday again. A CronJob has no such day, but crontab does, and so do existing policies. */
  private static final int SUNDAY = 7;

  /** The longest wait for a 29th of February. */
  private static final int YEARS_TO_SEARCH = 8;

  /**
   * @param star whether it was written as a star without a step
   */
  record Field(BitSet values, boolean star) {}

  /**
   * @throws IllegalArgumentException with a few words on what is wrong
   */
  static CronLine parse(String line) {
    List<String> fields = List.of(line.toLowerCase(Locale.ROOT).split("\\s+", -1));
    if (fields.size() != 5) {
      throw new IllegalArgumentException("it has %d fields, not 5".formatted(fields.size()));
    }
    return new CronLine(
        field(fields.get(0), 0, 59, List.of()),
        field(fields.get(1), 0, 23, List.of()),
        field(fields.get(2), 1, 31, List.of()),
        field(fields.get(3), 1, 12, MONTHS),
        field(fields.get(4).replaceAll("(?<!sun)-sun", "-" + SUNDAY), 0, 6, WEEKDAYS));
  }

  boolean isEveryHour() {
    return hour.values().cardinality() == 24;
  }

  /** Empty if the line names a day that never comes. */
  Optional<LocalDateTime> next(LocalDateTime after) {
    LocalDateTime time = after.truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
    while (time.getYear() <= after.getYear() + YEARS_TO_SEARCH) {
      if (!includes(time.toLocalDate())) {
        time = time.toLocalDate().plusDays(1).atStartOfDay();
      } else if (!hour.values().get(time.getHour())) {
        time = time.withMinute(0).plusHours(1);
      } else if (!minute.values().get(time.getMinute())) {
        time = time.plusMinutes(1);
      } else {
        return Optional.of(time);
      }
    }
    return Optional.empty();
  }

  private boolean includes(LocalDate date) {
    boolean byDay = day.values().get(date.getDayOfMonth());
    int number = date.getDayOfWeek().getValue();
    boolean byWeekday = weekday.values().get(number) || weekday.values().get(number % SUNDAY);
    boolean needsBoth = day.star() || weekday.star();
    return month.values().get(date.getMonthValue())
        && (needsBoth ? (byDay && byWeekday) : (byDay || byWeekday));
  }

  private static Field field(String text, int least, int most, List<String> names) {
    BitSet values = new BitSet();
    boolean star = false;
    for (String written : text.split(",", -1)) {
      Matcher part = PART.matcher(written);
      if (!part.matches()) {
        throw new IllegalArgumentException("'%s' is no value, range or step".formatted(written));
      }
      String from = part.group("from");
      String to = part.group("to");
      String steps = part.group("step");
      int step = steps == null ? 1 : Integer.parseInt(steps);
      int first = from == null ? least : value(from, least, most, names);
      int last = from == null || steps != null ? Math.max(first, most) : first;
      last = to == null ? last : value(to, least, most, names);
      if (step == 0 || first > last) {
        throw new IllegalArgumentException("'%s' does not count upwards".formatted(written));
      }
      for (int value = first; value <= last; value += step) {
        values.set(value);
      }
      star |= from == null && step == 1;
    }
    return new Field(values, star);
  }

  private static int value(String text, int least, int most, List<String> names) {
    int value = text.matches("\\d+") ? Integer.parseInt(text) : least + names.indexOf(text);
    if (value < least || value > (names.equals(WEEKDAYS) ? SUNDAY : most)) {
      throw new IllegalArgumentException("'%s' is not from %d to %d".formatted(text, least, most));
    }
    return value;
  }
}

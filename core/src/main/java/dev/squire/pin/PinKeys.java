package dev.squire.pin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.squire.lance.VersionId;
import dev.squire.ledger.Ledger;
import dev.squire.store.PercentCoding;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code _squire/pins/BRANCH/FORMAT.TABLE.VERSION.KIND.TTL.OWNER.HOLDER.ID.json}. */
final class PinKeys {
  static final String DIRECTORY = "_squire/pins/";

  private static final int LONGEST_FILE_NAME = 255;
  private static final Pattern KEY =
      Pattern.compile(
          DIRECTORY
              + "(?<branch>[\\w-]+)/"
              + Ledger.FORMAT
              + "\\.(?<table>[0-9a-f]{16})\\.(?<version>\\d{1,18})\\.(?<kind>only|later)"
              + "\\.(?<ttl>\\d{1,10})\\.(?<owner>[\\w-]*)\\.(?<holder>[\\w-]*)"
              + "\\.(?<id>[0-9a-f]{32})\\.json");

  private PinKeys() {}

  static String format(Pin pin) {
    String name =
        String.join(
            ".",
            String.valueOf(Ledger.FORMAT),
            pin.tableId(),
            String.valueOf(pin.version().number()),
            pin.andLater() ? "later" : "only",
            String.valueOf(pin.ttl() == null ? 0 : pin.ttl().toSeconds()),
            escape(pin.owner()),
            escape(pin.holder()),
            pin.id(),
            "json");
    if (name.length() > LONGEST_FILE_NAME) {
      throw new IllegalArgumentException(
          "The holder's name '%s' is too long for a pin. Choose a shorter one."
              .formatted(pin.holder()));
    }
    return DIRECTORY + escape(pin.version().branch()) + "/" + name;
  }

  static Optional<Pin> parse(String key) {
    Matcher parts = KEY.matcher(key);
    if (!parts.matches()) {
      return Optional.empty();
    }
    long ttl = Long.parseLong(parts.group("ttl"));
    Pin pin =
        new Pin(
            parts.group("id"),
            parts.group("table"),
            new VersionId(unescape(parts.group("branch")), Long.parseLong(parts.group("version"))),
            parts.group("kind").equals("later"),
            unescape(parts.group("owner")),
            unescape(parts.group("holder")),
            ttl == 0 ? null : Duration.ofSeconds(ttl));
    return Optional.of(pin).filter(parsed -> format(parsed).equals(key));
  }

  // With an underscore where a URL has a percent sign, which some stores and tools would decode.
  private static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (byte b : text.getBytes(UTF_8)) {
      if (b == '-' || (b > 0 && Character.isLetterOrDigit(b))) {
        escaped.append((char) b);
      } else {
        escaped.append('_').append(HexFormat.of().toHexDigits(b));
      }
    }
    return escaped.toString();
  }

  private static String unescape(String text) {
    return PercentCoding.decode(text.replace('_', '%'));
  }
}

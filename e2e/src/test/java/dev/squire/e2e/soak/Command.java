package dev.squire.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What the soak asks of {@code squire}. Each must succeed several times in an hour. */
enum Command {
  CLEANUP("cleanup", "/versionsRemoved", Races.OF_CLEANUPS),
  CLEANUP_WITH_UNDO_WINDOW("cleanup --undo-window 90s", "/versionsRemoved", Races.OF_CLEANUPS),
  CLEANUP_OF_MEM_WAL("cleanup --collect-mem-wal", "/memWal/generationsUnlisted", Set.of()),
  // A cleanup without a window may have deleted the files before the copies were written.
  UNDO(
      "undo --hold 2h",
      "/versionsBroughtBack",
      Set.of("NothingToUndo", "CleanupUnderWay", "VersionNotWhole")),
  COMPACT("compact", "/fragmentsRemoved", Races.OF_ENGINES),
  INDEX("index", "/indexesUpdated", Races.OF_ENGINES),
  REBUILD("index --rebuild", "/indexesUpdated", Races.OF_ENGINES),
  EXPIRE_ROWS("expire-rows", "/rowsDeleted", Races.OF_ENGINES),
  ERASE("erase", "/complete", Races.OF_ERASURE),
  PROMOTE("promote", "/keysPromoted", Set.of("CommitConflict")),
  RESTORE("restore", "/version", Set.of("HeadMoved")),
  SHALLOW_CLONE("clone", "/rows", Set.of()),
  DEEP_CLONE("clone --deep", "/rows", Set.of()),
  DISABLE_AUTO_CLEANUP("disable-auto-cleanup", "/keysRemoved", Set.of("CommitConflict")),
  MAINTAIN("maintain", "/totals/versionsRemoved", Races.OF_ERASURE),
  VERIFY("verify", "/whole", Set.of()),
  VERIFY_INDEXES("verify --indexes", "/indexesChecked", Set.of()),
  FILES("files", "/totalFiles", Races.OF_CLEANUPS),
  VERSIONS("versions", "/uri", Races.OF_CLEANUPS),
  INSPECT("inspect", "/rowCount", Races.OF_CLEANUPS),
  METADATA("metadata", "/version", Set.of()),
  DOCTOR("doctor", "/healthy", Set.of()),
  HOLD("hold", "/version", Set.of()),
  RELEASE_PIN("pins", "/uri", Set.of());

  /** The reasons for which a command may give up on a busy table in a sound store. */
  private static final class Races {
    static final Set<String> OF_CLEANUPS = Set.of("ManifestVanished");
    static final Set<String> OF_ENGINES = Set.of("CommitConflict", "AutoCleanupOn");
    static final Set<String> OF_ERASURE =
        Set.of(
            "ManifestVanished",
            "CommitConflict",
            "AutoCleanupOn",
            "obstacle pin",
            "obstacle keep",
            "obstacle orphan",
            "obstacle undo",
            "obstacle writer",
            "obstacle manifest");
  }

  private final String words;
  private final String proofOfWork;

  @SuppressWarnings("ImmutableEnumChecker") // Each is made by Set.of.
  private final Set<String> races;

  /**
   * @param proofOfWork points at a value of its JSON that is 0 or false if it had nothing to do
   */
  Command(String words, String proofOfWork, Set<String> races) {
    this.words = words;
    this.proofOfWork = proofOfWork;
    this.races = races;
  }

  List<String> words() {
    return List.of(words.split(" "));
  }

  boolean didWork(JsonNode result) {
    JsonNode proof = result.at(proofOfWork);
    return proof.isTextual() || proof.asBoolean();
  }

  boolean mayLoseRace(String reason) {
    return races.contains(reason);
  }

  /** Whether its caller has to release a pin afterwards. */
  boolean leavesPin() {
    return this == UNDO || this == SHALLOW_CLONE;
  }

  /** The name of its count of some outcome. */
  String counted(String outcome) {
    return "squire %s: %s".formatted(name().toLowerCase(Locale.ROOT).replace('_', ' '), outcome);
  }
}

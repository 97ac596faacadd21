package dev.squire.upkeep;

/**
 * What the engine is asked to do. It can do some of this safely to tables where it cannot do all.
 */
public enum Work {
  COMPACTION("compact"),
  INDEXING("update the indexes of"),
  ROW_EXPIRY("delete rows from");

  private final String verb;

  Work(String verb) {
    this.verb = verb;
  }

  String verb() {
    return verb;
  }
}

package dev.squire.cli;

import com.google.gson.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * What a command has to say.
 *
 * @param summary one sentence
 * @param details for people, printed above the summary
 * @param failure the reason, if the command did its work and what it found is bad
 */
record Outcome(JsonObject json, String summary, String details, @Nullable String failure) {
  Outcome(JsonObject json, String summary, String details) {
    this(json, summary, details, null);
  }
}

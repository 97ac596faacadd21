package dev.squire.lance;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The commit that made a version.
 *
 * @param operation such as {@code Append}; {@code Unknown} for one that is newer than Squire
 * @param metadataUpdates its direct writes to the table's metadata; an empty value deletes the key
 * @param replacesMetadata whether those writes take the place of the whole map
 * @param restoredVersion only for a restore
 * @param predicate only for a delete; else empty
 */
public record Transaction(
    String uuid,
    long readVersion,
    String operation,
    Map<String, String> properties,
    Map<String, Optional<String>> metadataUpdates,
    boolean replacesMetadata,
    OptionalLong restoredVersion,
    String predicate) {}

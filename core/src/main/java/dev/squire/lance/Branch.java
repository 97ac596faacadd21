package dev.squire.lance;

/**
 * A branch's record.
 *
 * @param etag changes if the branch is deleted and made again
 */
public record Branch(String name, VersionId forkPoint, String etag) {}

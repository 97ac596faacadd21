package dev.squire.lance;

/** A name that a user has given to a version. It may outlive that version. */
public record Tag(String name, VersionId version) {}

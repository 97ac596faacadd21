package dev.squire.pin;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.squire.Both;
import dev.squire.Internal;
import dev.squire.RefusedException;
import dev.squire.lance.Manifest;
import dev.squire.lance.ManifestFile;
import dev.squire.lance.NoTableException;
import dev.squire.lance.Refs;
import dev.squire.lance.Table;
import dev.squire.lance.Tag;
import dev.squire.lance.VersionId;
import dev.squire.lance.VersionNotFoundException;
import dev.squire.lance.VersionSelector;
import dev.squire.ledger.Ledger;
import dev.squire.ledger.Notice;
import dev.squire.store.Documents;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoreException;
import dev.squire.store.StoredObject;
import dev.squire.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes and releases pins.
 *
 * <p>A reader writes its pin and then looks for notices; a cleanup writes its notice and then looks
 * for pins. So at least one of them sees the other. A pin protects nothing until {@link #confirm}
 * has granted it.
 */
public final class Pins {
  /** What has become of a granted pin. */
  public enum Standing {
    HELD,
    /** Someone removed the pin, or the table is not the one that it was placed in. */
    UNPINNED,
    /** Someone else removed the version, or the table. */
    VERSION_GONE
  }

  private static final String MANIFEST_ETAG = "manifestEtag";
  private static final Pattern UID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private final Table table;
  private final ObjectStore store;
  private final Ledger ledger;

  public Pins(Table table) {
    this.table = table;
    this.store = table.store();
    this.ledger = new Ledger(table);
  }

  /**
   * Writes a new pin, and its tag.
   *
   * @param version as {@link Table#resolve} has just found it
   */
  public Pin place(ManifestFile version, PinRequest request) {
    return place(version, request, null);
  }

  /** As {@link #place(ManifestFile, PinRequest)}, for a lease. Such a pin is never renewed. */
  @Internal
  public Pin place(ManifestFile version, PinRequest request, @Nullable LeaseNote note) {
    Pin pin =
        new Pin(
            table.environment().newId(),
            ledger.establish(),
            version.id(),
            request.andLater(),
            request.owner(),
            request.holder(),
            request.ttl());
    try {
      // The pin comes first and goes last, so that a tag without one shows a loss.
      write(pin, version.object().etag(), note);
      if (request.tag()) {
        table.refs().tagPin(pin.id(), version);
      }
      return pin;
    } catch (StoreException e) {
      releaseAfter(e, pin);
      throw e;
    }
  }

  /** Decides whether a pin that has been placed protects its version. It never waits. */
  public Grant confirm(Pin pin) {
    // Notices come before manifests. The other way round, a cleanup could delete the manifest
    // and withdraw its notice between the two looks.
    Optional<Grant.Pending> pending;
    ManifestFile manifest;
    try {
      pending = announced(pin);
      manifest = findCovered(pin);
    } catch (NoTableException | VersionNotFoundException e) {
      return new Grant.Gone(e.getMessage());
    }
    if (pending.isPresent()) {
      return pending.get();
    }
    Optional<Manifest> content = table.readIfPresent(manifest);
    if (content.isEmpty()) {
      return new Grant.Gone("Someone has just removed %s.".formatted(pin.version()));
    }
    // Last, so that it also shows that the manifest above is of the table that holds the pin.
    return isInPlace(pin, manifest)
        ? new Grant.Granted(manifest, content.get().commitTime().orElse(null))
        : new Grant.Unpinned();
  }

  /** Looks whether a granted pin and its version are still there. */
  public Standing check(Pin pin) {
    try {
      ManifestFile manifest = table.resolve(new VersionSelector.Exact(pin.version()));
      return isInPlace(pin, manifest) ? Standing.HELD : Standing.UNPINNED;
    } catch (NoTableException | VersionNotFoundException e) {
      return Standing.VERSION_GONE;
    }
  }

  /** Empty if the pin is gone or damaged, is no lease's, or was written by Squire 0.1. */
  @Internal
  public Optional<LeaseNote> note(Pin pin) {
    return unlessDamaged(() -> ledger.read(pin.key(), Pins::noteIn).flatMap(note -> note));
  }

  /** Whether an owner or a holder is a Kubernetes resource, which a pin names by its uid. */
  @Internal
  public static boolean isUid(String name) {
    return UID.matcher(name).matches();
  }

  /** Removes a pin and its tag. It does no harm if they are gone already. */
  public void release(Pin pin) {
    releaseTag(pin.id());
    store.delete(List.of(pin.key()));
  }

  @Internal
  public void releaseTag(String pinId) {
    store.delete(List.of(Refs.pinTagKey(pinId)));
  }

  /**
   * The tags of pins that are not among these, by the pin's id. They keep their versions, since
   * {@code _squire/} may have been lost, or restored from an older copy.
   */
  @Internal
  public Map<String, Tag> tagsWithoutPin(Refs.Listing refs, List<ListedPin> pins) {
    Set<String> ids = new TreeSet<>(refs.pinIds());
    pins.forEach(listed -> ids.remove(listed.pin().id()));
    Map<String, Tag> tags = new TreeMap<>();
    ids.forEach(id -> table.refs().pinTag(id).ifPresent(tag -> tags.put(id, tag)));
    return tags;
  }

  /**
   * Every pin, live or not.
   *
   * @throws RefusedException if there is one that this release cannot read
   */
  public List<ListedPin> list() {
    return among(ledger.list(PinKeys.DIRECTORY));
  }

  /** As {@link #list}, from a listing that the caller has made of their directory or one above. */
  public static List<ListedPin> among(List<StoredObject> listing) {
    return listing.stream()
        .filter(object -> object.key().startsWith(PinKeys.DIRECTORY))
        .map(
            object ->
                new ListedPin(
                    Pin.fromKey(object.key()).orElseThrow(() -> Ledger.newerFormat(object.key())),
                    object))
        .toList();
  }

  /**
   * Rewrites a pin to renew it, unless it no longer protects what it was placed on. After a drop
   * the write would leave a ghost table.
   */
  boolean renew(Pin pin) {
    Optional<ManifestFile> manifest =
        table.find(pin.version()).filter(found -> isInPlace(pin, found));
    manifest.ifPresent(found -> write(pin, found.object().etag(), null));
    return manifest.isPresent();
  }

  /** Releases the pin of work that has failed. If that fails too, it is added to the failure. */
  @Internal
  public void releaseAfter(RuntimeException failure, Pin pin) {
    try {
      release(pin);
    } catch (StoreException e) {
      failure.addSuppressed(e);
    }
  }

  private void write(Pin pin, String manifestEtag, @Nullable LeaseNote note) {
    ledger.write(
        pin.key(),
        pin.tableId(),
        json -> {
          json.put(MANIFEST_ETAG, manifestEtag);
          if (note != null) {
            json.put("leaseNamespace", note.namespace());
            json.put("leaseName", note.name());
            json.put("leaseSelector", note.selector());
          }
        });
  }

  private static Optional<LeaseNote> noteIn(ObjectNode json) {
    return Documents.text(json, "leaseName")
        .map(
            name ->
                new LeaseNote(
                    Documents.text(json, "leaseNamespace").orElse(""),
                    name,
                    Documents.text(json, "leaseSelector").orElse("")));
  }

  /**
   * A pin that is damaged, or has another id than the table's, still keeps its version. Its holder
   * takes a new one all the same, since Squire 0.1 takes the latter for void.
   */
  private boolean isInPlace(Pin pin, ManifestFile manifest) {
    Both<Boolean, Boolean> same =
        Both.of(table.environment(), () -> names(pin, manifest), () -> hasTablesId(pin));
    return same.first() && same.second();
  }

  private boolean names(Pin pin, ManifestFile manifest) {
    return unlessDamaged(
            () -> ledger.read(pin.key(), json -> Documents.text(json, MANIFEST_ETAG).orElseThrow()))
        .equals(Optional.of(manifest.object().etag()));
  }

  private boolean hasTablesId(Pin pin) {
    return unlessDamaged(() -> Optional.of(ledger.tableId().equals(Optional.of(pin.tableId()))))
        .orElse(true);
  }

  private static <T> Optional<T> unlessDamaged(Supplier<Optional<T>> read) {
    try {
      return read.get();
    } catch (RefusedException e) {
      if (!e.reason().equals(Documents.UNREADABLE)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Empty unless a cleanup may yet remove a version that this pin, which is in place, covers. */
  @Internal
  public Optional<Grant.Pending> announced(Pin pin) {
    if (Notice.list(ledger).isEmpty()) {
      return Optional.empty();
    }
    Instant now = ledger.now(ledger.establish());
    // Listed again after the clock, by when a run's notice that has lapsed has handed over.
    return Notice.readStanding(table, Notice.list(ledger), now).stream()
        .filter(notice -> notice.bindsReaders(now))
        .sorted(comparing(Notice::ttl).reversed())
        .flatMap(
            notice ->
                notice.versions().stream()
                    .filter(pin.claim()::covers)
                    .map(version -> pending(version, notice.ttl())))
        .findFirst();
  }

  private static Grant.Pending pending(VersionId version, Duration ttl) {
    return new Grant.Pending(
        "A cleanup has announced that it will remove %s. Waiting to see whether it spares it; if that cleanup has died, this takes up to %s."
            .formatted(version, Durations.format(ttl)));
  }

  /** Returns the pin's own version, if all that it covers are there. */
  private ManifestFile findCovered(Pin pin) {
    Supplier<ManifestFile> own = () -> table.resolve(new VersionSelector.Exact(pin.version()));
    if (!pin.andLater()) {
      return own.get();
    }
    Both<ManifestFile, List<ManifestFile>> found =
        Both.of(table.environment(), own, () -> table.versions(pin.version().branch()));
    requireUnbroken(pin.version(), found.second());
    return found.first();
  }

  private void requireUnbroken(VersionId first, List<ManifestFile> chain) {
    long next = first.number() + 1;
    for (ManifestFile listed : chain) {
      for (; next <= listed.number(); next++) {
        VersionId id = new VersionId(first.branch(), next);
        // A listing can miss a manifest that is written while it runs, so ask once more.
        if (next < listed.number() && table.find(id).isEmpty()) {
          throw new VersionNotFoundException(
              "The history after %s is not whole: %s has been removed. Start from a later version."
                  .formatted(first, id));
        }
      }
    }
  }
}

package dev.squire.discovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.squire.Environment;
import dev.squire.Progress;
import dev.squire.fake.FakeBucket;
import dev.squire.fake.MemoryStore;
import dev.squire.store.ObjectStore;
import dev.squire.store.StoreException;
import dev.squire.store.TableUri;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectorySourceTest {
  private final FakeBucket bucket = new FakeBucket();
  private final Map<String, StoreException.Kind> failures = new HashMap<>();
  private final List<String> listed = new ArrayList<>();

  @Test
  void findsTablesAtAnyDepthAndNothingElse() {
    addTable("a.lance/");
    addTable("team/b 1/");
    bucket.put("logs/today.txt", "");
    bucket.put("dropped/_versions/notes.txt", "");

    assertThat(list())
        .containsExactly(
            entry("a", TableUri.parse("s3://lake/db/a.lance")),
            entry("team/b 1", TableUri.parse("s3://lake/db/team/b 1")));
  }

  @Test
  void aBranchIsNoTableOfItsOwn() {
    addTable("a/");
    addTable("a/tree/trial/");

    assertThat(list()).containsOnlyKeys("a");
    assertThat(listed).containsExactly("", "a/", "a/_versions/", "a/.lance-deregistered");
  }

  @Test
  void aDirectoryNamespacesTablesGoByTheirIds() {
    for (String directory :
        List.of(
            "__manifest",
            "deadbeef_root.lance",
            "1a2b3c4d_eu$Tenant_Acme",
            "1a2b3c4d_eu$de$x.lance",
            "1a2b3c4d_reserved",
            "20260101_events",
            "other/__manifest",
            "other/1a2b3c4d_us$t",
            "plain/1a2b3c4d_us$t")) {
      addTable(directory + "/");
    }
    bucket.put("1a2b3c4d_reserved/.lance-reserved", "");

    assertThat(list())
        .containsOnlyKeys(
            "deadbeef_root",
            "eu/Tenant_Acme",
            "eu/de/x.lance",
            "reserved",
            "20260101_events",
            "other/us/t",
            "plain/1a2b3c4d_us$t");
    assertThat(source().find("__manifest")).isEmpty();
  }

  @Test
  void aDeregisteredTableIsNotFound() {
    addTable("a.lance/");
    addTable("a.lance/tree/trial/");
    bucket.put("a.lance/.lance-deregistered", "");

    assertThat(list()).isEmpty();
    assertThat(source().find("a")).isEmpty();
  }

  @Test
  void theDirectoryThatLanceDbOpensGetsTheName() {
    addTable("a/");
    addTable("a.lance/");
    addTable("a.lance.lance/");

    assertThat(list())
        .containsOnly(
            entry("a", at("a.lance")),
            entry("./a", at("a")),
            entry("a.lance", at("a.lance.lance")));
    assertThat(source().find("./a.lance")).isEmpty();
  }

  @Test
  void ofTwoDirectoriesWithOneIdNeitherGetsIt() {
    addTable("__manifest/");
    addTable("11111111_eu$t/");
    addTable("22222222_eu$t/");

    assertThat(list()).containsOnlyKeys("./11111111_eu$t", "./22222222_eu$t");
    assertThat(source().find("eu/t")).isEmpty();
  }

  @Test
  void aNameDoesNotPassOnWhileItsTableIsUnreadable() {
    addTable("a/");
    addTable("a.lance/");
    failures.put("a.lance/", StoreException.Kind.FAILED);

    assertThatThrownBy(this::list)
        .isInstanceOfSatisfying(
            IncompleteListingException.class,
            incomplete -> assertThat(incomplete.found()).containsOnlyKeys("./a"));
    assertThatThrownBy(() -> source().find("a")).isInstanceOf(IncompleteListingException.class);
  }

  @Test
  void whatIsLeftOfATableIsNotSearched() {
    bucket.put("new.lance/data/0.lance", "");
    bucket.put("dropped/_transactions/0-a.txn", "");
    bucket.put("dropped/_indices/a/index.idx", "");
    addTable("dropped/tree/trial/");
    addTable("db.lance/t.lance/");

    assertThat(list()).containsOnlyKeys("db.lance/t");
    assertThat(listed).noneMatch(key -> key.matches("(new.lance|dropped)/.+"));
  }

  @Test
  void aLookupReadsNoOtherTable() {
    addTable("a.lance/");
    addTable("eu/b.lance/");
    addTable("eu/c.lance/");

    assertThat(source().find("eu/b")).contains(new FoundTable("eu/b", at("eu/b.lance"), false));
    assertThat(listed).hasSize(5);
    for (String name : List.of("", "eu", "eu/", "../db/a", "eu/../a", "/a", "./", "eu/b/data")) {
      assertThat(source().find(name)).as(name).isEmpty();
    }
  }

  @Test
  void aTableAtTheRootGoesByItsLastName() {
    addTable("");

    assertThat(list()).containsExactly(entry("db", TableUri.parse("s3://lake/db")));
  }

  @Test
  void aFailedListingIsAnError() {
    addTable("a/");
    addTable("b/");
    failures.put("b/_versions/", StoreException.Kind.UNREACHABLE);

    assertThatThrownBy(this::list).isInstanceOf(StoreException.class);
  }

  @Test
  void aDeniedRootIsAnError() {
    addTable("a/");
    failures.put("", StoreException.Kind.DENIED);

    assertThatThrownBy(this::list).isInstanceOf(StoreException.class);
  }

  @Test
  void aDeniedDirectoryMakesTheListingIncomplete() {
    addTable("a/");
    addTable("private/b/");
    failures.put("private/", StoreException.Kind.DENIED);

    assertThatThrownBy(this::list)
        .isInstanceOfSatisfying(
            IncompleteListingException.class,
            incomplete -> {
              assertThat(incomplete.found()).containsOnlyKeys("a");
              assertThat(incomplete.omissions()).containsExactly("Could not list private/");
            });
  }

  @Test
  void aTableThatNoUriCanNameMakesTheListingIncomplete() {
    addTable("two\nlines/");

    assertThatThrownBy(this::list)
        .isInstanceOf(IncompleteListingException.class)
        .hasMessageContaining("No URI can name");
  }

  @Test
  void aTrustedTableCostsNoRequestAndGoesWithItsDirectory() {
    Stream.of("a.lance/", "gone.lance/", "moved/").forEach(this::addTable);
    Map<String, FoundTable> before = source().list(Progress.NONE);
    Stream.of("gone.lance/", "moved/")
        .flatMap(table -> bucket.keys(table).stream())
        .forEach(bucket::delete);
    bucket.put("moved.lance/notes.txt", "");
    listed.clear();

    assertThat(source().listAgain(before, Progress.NONE)).containsOnlyKeys("a");
    assertThat(listed).containsExactly("", "moved.lance/");
  }

  @Test
  void aTableIsFoundAgainWithoutAListingOfThoseBesideIt() {
    addTable("eu/a.lance/");
    FoundTable table = source().find("eu/a").orElseThrow();
    listed.clear();

    assertThat(source().findAgain(table)).contains(table);
    assertThat(listed).isNotEmpty().doesNotContain("", "eu/");

    bucket.keys("eu/").forEach(bucket::delete);
    assertThat(source().findAgain(table)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"__manifest/, 1a2b3c4d_eu$b$a/", "eu/__manifest/, eu/1a2b3c4d_b$a/"})
  void aTableIsNotFoundAgainOnceARivalClaimsItsName(String namespace, String rival) {
    addTable("eu/b/a.lance/");
    FoundTable table = source().find("eu/b/a").orElseThrow();
    addTable(namespace);
    addTable(rival);

    assertThat(source().findAgain(table)).isEmpty();
  }

  private void addTable(String directory) {
    bucket.put(directory + "_versions/1.manifest", "");
    bucket.put(directory + "data/0.lance", "");
  }

  /** It also checks that a lookup agrees with the listing. */
  private Map<String, TableUri> list() {
    Map<String, FoundTable> found = source().list(Progress.NONE);
    List<String> byListing = List.copyOf(listed);
    Map<String, TableUri> tables = new TreeMap<>();
    found.forEach(
        (name, table) -> {
          assertThat(source().find(name)).contains(table);
          assertThat(source().findAgain(table)).contains(table);
          tables.put(name, table.uri());
        });
    assertThat(source().listAgain(found, Progress.NONE)).isEqualTo(found);
    listed.clear();
    listed.addAll(byListing);
    return tables;
  }

  private TableSource source() {
    ObjectStore store =
        new MemoryStore(bucket) {
          @Override
          protected <T> T request(Verb verb, String key, Supplier<T> effect) {
            listed.add(key);
            if (failures.containsKey(key)) {
              throw new StoreException(failures.get(key), "Could not list " + key, null);
            }
            return effect.get();
          }
        };
    return TableSources.at("s3://lake/db", uri -> store, Environment.system().limitedTo(1));
  }

  private static TableUri at(String path) {
    return new TableUri.S3("lake", "db/" + path);
  }
}

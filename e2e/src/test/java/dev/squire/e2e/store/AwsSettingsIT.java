package dev.squire.e2e.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.IdentityProvider;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Squire;
import dev.squire.e2e.support.Tools;
import dev.squire.store.ObjectStore;
import dev.squire.store.RequestLimits;
import dev.squire.store.S3Settings;
import dev.squire.store.StoredObject;
import dev.squire.store.Stores;
import dev.squire.store.TableUri;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What AWS does and a plain MinIO does not: regions, web identities, and empty pages. */
class AwsSettingsIT {
  private static final String TABLE = "s3://" + Minio.BUCKET + "/t.lance";

  @ParameterizedTest
  @ValueSource(strings = {"python", "bundled"})
  void aBucketInAnotherRegionIsCompactedAndCleaned(String engine) {
    try (Minio far = new Minio("eu-west-3", Map.of())) {
      upload(far, "t.lance");
      Map<String, String> variables = new HashMap<>(far.variables());
      variables.put("AWS_REGION", "us-west-2");

      Ended compacted = Squire.run(variables, "compact", TABLE, "--engine", engine, "-o=json");

      assertThat(compacted.succeeded().number("fragmentsRemoved")).isEqualTo(2);
      assertThat(Squire.cleanupNow(variables, new Place(TABLE)).number("versionsKept")).isOne();
    }
  }

  @Test
  void aWebIdentityWorksForSquireAndItsEnginesAndItsRefusalIsQuoted() throws Exception {
    Path token = Tools.scratch("identity").resolve("token");
    try (IdentityProvider provider = new IdentityProvider();
        Minio sts = new Minio("us-east-1", provider.minioSettings())) {
      Map<String, String> variables =
          Map.of(
              "AWS_ACCESS_KEY_ID", "",
              "AWS_SECRET_ACCESS_KEY", "",
              "AWS_ENDPOINT_URL", "",
              "AWS_ENDPOINT_URL_S3", sts.endpoint().toString(),
              "AWS_ENDPOINT_URL_STS", provider.relayTo(sts),
              "AWS_ROLE_ARN", provider.role(),
              "AWS_WEB_IDENTITY_TOKEN_FILE", token.toString());

      Files.writeString(token, provider.token("someone-else"));
      assertThat(Squire.launch(variables, "versions", TABLE).exited(1).err())
          .contains(
              "got no credentials from STS",
              "must match configured OpenID Client ID",
              "trust policy")
          .doesNotContain(Files.readString(token));

      Files.writeString(token, provider.token(IdentityProvider.AUDIENCE));
      for (String engine : List.of("python", "bundled")) {
        String table = upload(sts, engine + ".lance");
        Ended compacted = Squire.launch(variables, "compact", table, "--engine", engine, "-o=json");
        assertThat(compacted.succeeded().number("fragmentsRemoved")).isEqualTo(2);
      }
    }
  }

  @Test
  void aPageWithNoObjectsIsNotTheEndOfAListing() {
    Place place = Lance.V13.create(Place.onMinio(), 5).place();
    String empty =
        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken></ListBucketResult>";
    String last =
        "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>%s/data/a</Key><Size>1</Size></Contents></ListBucketResult>"
            .formatted(((TableUri.S3) TableUri.parse(place.uri())).path());
    try (FaultProxy proxy =
        new FaultProxy(
            request ->
                new FaultProxy.Answer(
                    200, request.target().contains("token=more") ? last : empty))) {
      Map<String, String> variables = new HashMap<>(Minio.get().variables());
      variables.putAll(proxy.variables());
      try (ObjectStore store =
          Stores.open(
              TableUri.parse(place.uri()), S3Settings.from(variables), RequestLimits.BRISK)) {
        assertThat(store.page("", null).objects())
            .extracting(StoredObject::key)
            .containsExactly("data/a");
      }
    }
  }

  /** A table of two fragments. */
  private static String upload(Minio store, String name) {
    Place local = Lance.V13.create(Place.onDisk(), 5).append(5, 5).place();
    for (String key : local.objects().keySet()) {
      store
          .client()
          .putObject(
              request -> request.bucket(Minio.BUCKET).key(name + "/" + key),
              local.path().resolve(key));
    }
    return "s3://" + Minio.BUCKET + "/" + name;
  }
}

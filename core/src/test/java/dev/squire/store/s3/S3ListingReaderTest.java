package dev.squire.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

class S3ListingReaderTest {
  private static final String PAGE =
      """
      <?xml version="1.0" encoding="UTF-8"?>
      <ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">
        <Prefix>t/</Prefix>
        <NextContinuationToken>a+b%2F=</NextContinuationToken>
        <IsTruncated>true</IsTruncated>
        <Contents>
          <Owner><Key>not the key</Key></Owner>
          <Key>t/a+b%2B%C3%A9&amp;</Key>
          <LastModified>2026-02-03T04:05:06.789Z</LastModified>
          <ETag>&quot;e&quot;</ETag>
          <Size>5000000000</Size>
        </Contents>
        <CommonPrefixes><Prefix>t/x%20y/</Prefix></CommonPrefixes>
        <EncodingType>url</EncodingType>
      </ListBucketResult>""";

  @Test
  void readsAPageWhoseEncodingIsNamedLast() {
    ListObjectsV2Response page = read(PAGE);

    assertThat(page.contents())
        .containsExactly(
            S3Object.builder()
                .key("t/a b+é&")
                .lastModified(Instant.parse("2026-02-03T04:05:06.789Z"))
                .eTag("\"e\"")
                .size(5_000_000_000L)
                .build());
    assertThat(page.commonPrefixes()).extracting(CommonPrefix::prefix).containsExactly("t/x y/");
    assertThat(page.isTruncated()).isTrue();
    assertThat(page.nextContinuationToken()).isEqualTo("a+b%2F=");
  }

  @Test
  void leavesTheKeysOfAStoreThatDoesNotEncodeThem() {
    assertThat(read(PAGE.replace("<EncodingType>url</EncodingType>", "")).contents())
        .extracting(S3Object::key)
        .containsExactly("t/a+b%2B%C3%A9&");
  }

  @ParameterizedTest
  @ValueSource(strings = {"04:05:06Z", "04:05:06.789123Z", "05:05:06.7+01:00"})
  void readsTheTimesOfOtherStores(String time) {
    assertThat(read(PAGE.replace("04:05:06.789Z", time)).contents().get(0).lastModified())
        .isEqualTo(Instant.parse("2026-02-03T" + time));
  }

  @Test
  void noPartOfAPageAndNoOtherDocumentPassesForAPage() {
    byte[] whole = PAGE.getBytes(UTF_8);
    for (int length = 0; length < whole.length; length++) {
      assertThat(S3ListingReader.read(Arrays.copyOf(whole, length))).as("%d", length).isEmpty();
    }
    assertThat(S3ListingReader.read("<html>Welcome</html>".getBytes(UTF_8))).isEmpty();
    assertThat(read(PAGE.replace(">true<", ">yes<")).isTruncated()).isNull();
    assertThatThrownBy(() -> read(PAGE.replace("5000000000", "many")))
        .isInstanceOf(SdkException.class);
  }

  private static ListObjectsV2Response read(String xml) {
    return S3ListingReader.read(xml.getBytes(UTF_8)).orElseThrow().build();
  }
}

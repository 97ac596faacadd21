package dev.squire.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.DateUtils;

/**
 * Reads the pages of a listing in the SDK's place, and only what {@link S3Store} uses of them. The
 * SDK spends longer on a page than S3 takes to send it, which no number of requests at once helps.
 */
final class S3ListingReader implements ExecutionInterceptor {
  private static final ExecutionAttribute<ListObjectsV2Response.Builder> PAGE =
      new ExecutionAttribute<>("SquireListingPage");
  private static final byte[] NO_CONTENT = "<ListBucketResult/>".getBytes(UTF_8);

  @Override
  public Optional<InputStream> modifyHttpResponseContent(
      Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
    if (!(context.request() instanceof ListObjectsV2Request)
        || !context.httpResponse().isSuccessful()) {
      return context.responseBody();
    }
    try (InputStream body = context.responseBody().orElseGet(InputStream::nullInputStream)) {
      byte[] content = body.readAllBytes();
      Optional<ListObjectsV2Response.Builder> page = read(content);
      attributes.putAttribute(PAGE, page.orElse(null));
      // What is no listing is the SDK's to explain, and to retry.
      return Optional.of(new ByteArrayInputStream(page.isPresent() ? NO_CONTENT : content));
    } catch (IOException e) {
      throw RetryableException.create("The answer broke off.", e);
    }
  }

  @Override
  public SdkResponse modifyResponse(
      Context.ModifyResponse context, ExecutionAttributes attributes) {
    ListObjectsV2Response.Builder page = attributes.getAttribute(PAGE);
    return page == null ? context.response() : page.sdkHttpResponse(context.httpResponse()).build();
  }

  /** Empty unless it is a whole document with the root of a listing. */
  static Optional<ListObjectsV2Response.Builder> read(byte[] content) {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    try {
      XMLStreamReader xml = factory.createXMLStreamReader(new ByteArrayInputStream(content));
      return hasChild(xml) && xml.getLocalName().equals("ListBucketResult")
          ? Optional.of(page(xml))
          : Optional.empty();
    } catch (XMLStreamException e) {
      return Optional.empty();
    } catch (IllegalArgumentException | DateTimeException e) {
      throw SdkClientException.create("The listing is malformed: " + e.getMessage(), e);
    }
  }

  private static ListObjectsV2Response.Builder page(XMLStreamReader xml) throws XMLStreamException {
    ListObjectsV2Response.Builder page = ListObjectsV2Response.builder();
    List<Entry> objects = new ArrayList<>();
    List<Entry> directories = new ArrayList<>();
    boolean encoded = false;
    while (hasChild(xml)) {
      switch (xml.getLocalName()) {
        case "Contents" -> objects.add(entry(xml, "Key"));
        case "CommonPrefixes" -> directories.add(entry(xml, "Prefix"));
        case "IsTruncated" -> page.isTruncated(truth(xml.getElementText()));
        case "NextContinuationToken" -> page.nextContinuationToken(xml.getElementText());
        case "EncodingType" -> encoded = xml.getElementText().equals("url");
        default -> skip(xml);
      }
    }
    // Only now, since a store may name the encoding after the keys.
    UnaryOperator<String> plain = encoded ? S3ListingReader::decode : name -> name;
    return page.contents(
            objects.stream()
                .map(each -> each.rest().key(plain.apply(each.name())).build())
                .toList())
        .commonPrefixes(
            directories.stream()
                .map(each -> CommonPrefix.builder().prefix(plain.apply(each.name())).build())
                .toList());
  }

  private record Entry(String name, S3Object.Builder rest) {}

  private static Entry entry(XMLStreamReader xml, String nameElement) throws XMLStreamException {
    S3Object.Builder object = S3Object.builder();
    String name = null;
    while (hasChild(xml)) {
      if (xml.getLocalName().equals(nameElement)) {
        name = xml.getElementText();
        continue;
      }
      switch (xml.getLocalName()) {
        case "Size" -> object.size(Long.parseLong(xml.getElementText()));
        case "LastModified" -> object.lastModified(time(xml.getElementText()));
        case "ETag" -> object.eTag(xml.getElementText());
        default -> skip(xml);
      }
    }
    if (name == null) {
      throw new IllegalArgumentException("an entry has no " + nameElement);
    }
    return new Entry(name, object);
  }

  /** Moves to the start of the next element, or else to the end of the present one. */
  private static boolean hasChild(XMLStreamReader xml) throws XMLStreamException {
    int event;
    do {
      event = xml.next();
    } while (event != XMLStreamConstants.START_ELEMENT && event != XMLStreamConstants.END_ELEMENT);
    return event == XMLStreamConstants.START_ELEMENT;
  }

  private static void skip(XMLStreamReader xml) throws XMLStreamException {
    while (hasChild(xml)) {
      skip(xml);
    }
  }

  /** Null for any other word, which must not pass for the end of the listing. */
  private static @Nullable Boolean truth(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> null;
    };
  }

  private static String decode(String name) {
    return name.indexOf('%') < 0 && name.indexOf('+') < 0 ? name : URLDecoder.decode(name, UTF_8);
  }

  /** A formatter takes as long over S3's own form as all the rest of a page takes. */
  private static Instant time(String text) {
    if (text.length() != "2026-01-31T23:59:59.000Z".length() || !text.endsWith("Z")) {
      return DateUtils.parseIso8601Date(text);
    }
    return LocalDateTime.of(
            Integer.parseInt(text, 0, 4, 10),
            Integer.parseInt(text, 5, 7, 10),
            Integer.parseInt(text, 8, 10, 10),
            Integer.parseInt(text, 11, 13, 10),
            Integer.parseInt(text, 14, 16, 10),
            Integer.parseInt(text, 17, 19, 10),
            Integer.parseInt(text, 20, 23, 10) * 1_000_000)
        .toInstant(ZoneOffset.UTC);
  }
}

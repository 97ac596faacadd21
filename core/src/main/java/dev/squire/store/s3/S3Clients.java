package dev.squire.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.squire.store.KeyWriteLimit;
import dev.squire.store.RateLimiter;
import dev.squire.store.RequestLimits;
import dev.squire.store.RequestListener;
import dev.squire.store.S3Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.endpoints.EndpointUrl;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** Sets the SDK up to work with AWS and with the stores that imitate it. */
final class S3Clients {
  private S3Clients() {}

  static S3Client create(
      S3Settings settings,
      AwsCredentialsProvider credentials,
      RequestLimits limits,
      RateLimiter rateLimiter) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(S3Http.builder(settings))
            .region(Region.of(Objects.requireNonNullElse(settings.region(), "us-east-1")))
            .crossRegionAccessEnabled(true)
            .credentialsProvider(credentials)
            // Many stores know only Content-MD5, and none of AWS's newer checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .addPlugin(LegacyMd5Plugin.create())
            .overrideConfiguration(
                o ->
                    o.apiCallTimeout(limits.timeout())
                        .retryStrategy(retries(limits.attempts()))
                        .addExecutionInterceptor(new S3Headers(settings.options()))
                        .addExecutionInterceptor(new S3ListingReader())
                        .addExecutionInterceptor(pacing(rateLimiter, limits.listener())));
    URI endpoint = settings.endpoint();
    if (endpoint != null) {
      builder.endpointOverride(endpoint).forcePathStyle(true);
      if (settings.options().virtualHosted()) {
        builder.endpointProvider(virtualHosted(endpoint));
      }
    }
    return builder.build();
  }

  /** The SDK's own rules would put some buckets in the path after all, where Lance does not. */
  private static S3EndpointProvider virtualHosted(URI endpoint) {
    return request -> {
      URI url = S3Addresses.virtualHosted(endpoint, request.bucket());
      return S3EndpointProvider.defaultProvider()
          .resolveEndpoint(request)
          .thenApply(found -> found.toBuilder().endpointUrl(EndpointUrl.fromUri(url)).build());
    };
  }

  private static RetryStrategy retries(int attempts) {
    return AwsRetryStrategy.standardRetryStrategy().toBuilder()
        .maxAttempts(attempts)
        .retryOnException(S3Errors::isWriteConflict)
        // The breaker would stop retrying just when a long run meets a long spell of throttling.
        .circuitBreakerEnabled(false)
        .backoffStrategy(
            BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofSeconds(2)))
        .throttlingBackoffStrategy(
            BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(10)))
        .build();
  }

  /** What it throws is not the SDK's, and so ends the SDK's retries. Returns the same content. */
  private static InputStream checkKeyWriteLimit(InputStream answer) {
    try (answer) {
      byte[] content = answer.readAllBytes();
      KeyWriteLimit.check(HttpStatusCode.THROTTLING, new String(content, UTF_8));
      return new ByteArrayInputStream(content);
    } catch (IOException e) {
      throw RetryableException.create("The answer broke off.", e);
    }
  }

  private static ExecutionInterceptor pacing(RateLimiter rateLimiter, RequestListener listener) {
    return new ExecutionInterceptor() {
      @Override
      public void beforeTransmission(
          Context.BeforeTransmission context, ExecutionAttributes attributes) {
        rateLimiter.awaitTurn();
        listener.beforeRequest();
      }

      @Override
      public Optional<InputStream> modifyHttpResponseContent(
          Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
        int status = context.httpResponse().statusCode();
        Optional<InputStream> body = context.responseBody();
        if (status == HttpStatusCode.THROTTLING && context.request() instanceof PutObjectRequest) {
          body = body.map(S3Clients::checkKeyWriteLimit);
        }
        if (status == HttpStatusCode.SERVICE_UNAVAILABLE || status == HttpStatusCode.THROTTLING) {
          listener.throttled();
        }
        return body;
      }
    };
  }
}

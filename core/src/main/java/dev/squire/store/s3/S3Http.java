package dev.squire.store.s3;

import dev.squire.store.Certificates;
import dev.squire.store.ProxyRoute;
import dev.squire.store.ProxySettings;
import dev.squire.store.S3Settings;
import java.net.URI;
import java.time.Duration;
import javax.net.ssl.SSLException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;

/** The connections to S3: whom they trust, and through which proxy they go. */
final class S3Http {
  private S3Http() {}

  static Apache5HttpClient.Builder builder(S3Settings settings) {
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .connectionTimeout(Duration.ofSeconds(5))
            .expectContinueEnabled(false);
    ProxySettings proxy = settings.proxy();
    URI endpoint = settings.endpoint();
    if (proxy == null && endpoint != null && endpoint.getScheme().equals("http")) {
      // Setting TLS up takes a fifth of a command's start.
      return http.tlsSocketStrategy(
          (socket, host, port, attachment, context) -> {
            throw new SSLException("The endpoint is " + endpoint + ", which has no TLS.");
          });
    }
    Certificates.trustOf(settings.trustedCertificates(), proxy)
        .ifPresent(trust -> http.tlsTrustManagersProvider(() -> trust));
    return proxy == null ? http : through(proxy, http);
  }

  /** The SDK's own settings know neither HTTPS_PROXY nor the subdomains of a name in NO_PROXY. */
  private static Apache5HttpClient.Builder through(
      ProxySettings proxy, Apache5HttpClient.Builder http) {
    ProxyRoute route = new ProxyRoute(proxy);
    route.credentials().ifPresent(http::credentialsProvider);
    return http.proxyConfiguration(
            ProxyConfiguration.builder()
                .useEnvironmentVariableValues(false)
                .useSystemPropertyValues(false)
                .build())
        .httpRoutePlanner(route);
  }
}

package dev.squire.store.s3;

import dev.squire.store.S3Settings;
import dev.squire.store.StoreException;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.profiles.ProfileProperty;

/**
 * A profile that signs in through IAM Identity Center. It stands alone, because once the session
 * has ended the SDK's chain would go on to the machine's role, and act as somebody else.
 */
record SsoProfile(String name, ProfileCredentialsProvider provider)
    implements AwsCredentialsProvider, AutoCloseable {
  /** Empty unless the SDK's chain would come to such a profile first. */
  static Optional<AwsCredentialsProvider> inUse() {
    if (Stream.of(SdkSystemSetting.AWS_ACCESS_KEY_ID, SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE)
        .anyMatch(earlier -> !earlier.getStringValue().orElse("").isBlank())) {
      return Optional.empty();
    }
    String name = ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
    ProfileFile file = ProfileFile.defaultProfileFile();
    // A role's profile signs in as its source does. The limit ends a cycle.
    boolean signsIn =
        Stream.iterate(
                file.profile(name),
                Optional::isPresent,
                profile ->
                    profile
                        .flatMap(role -> role.property(ProfileProperty.SOURCE_PROFILE))
                        .flatMap(file::profile))
            .limit(file.profiles().size())
            .flatMap(Optional::stream)
            .anyMatch(SsoProfile::namesAccount);
    return signsIn
        ? Optional.of(new SsoProfile(name, ProfileCredentialsProvider.create(name)))
        : Optional.empty();
  }

  private static boolean namesAccount(Profile profile) {
    return profile.property(ProfileProperty.SSO_ACCOUNT_ID).isPresent();
  }

  /** One at a time: of requests that begin together, each would sign in if the first is slow. */
  @Override
  public synchronized AwsCredentials resolveCredentials() {
    try {
      return provider.resolveCredentials();
    } catch (RuntimeException e) { // A missing token, an expired one and a refusal share no type.
      throw new StoreException(
          StoreException.Kind.DENIED,
          "The SSO profile '%s' gave no credentials (%s). Run `aws sso login --profile %s`."
              .formatted(name, String.valueOf(e.getMessage()).lines().findFirst().orElse(""), name),
          e);
    }
  }

  /** For an engine, which cannot renew them. */
  S3Settings.Keys keys() {
    AwsCredentials now = resolveCredentials();
    return new S3Settings.Keys(
        now.accessKeyId(),
        now.secretAccessKey(),
        now instanceof AwsSessionCredentials session ? session.sessionToken() : null);
  }

  @Override
  public void close() {
    provider.close();
  }
}

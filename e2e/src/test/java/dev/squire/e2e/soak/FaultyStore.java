package dev.squire.e2e.soak;

import dev.squire.Time;
import dev.squire.e2e.support.FaultProxy;
import dev.squire.e2e.support.FaultProxy.Answer;
import dev.squire.e2e.support.FaultProxy.Request;
import dev.squire.e2e.support.Minio;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.TestStore;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.function.Function;

/** The shared {@link Minio}, as one client sees it through a {@link FaultProxy} of its own. */
final class FaultyStore implements TestStore, AutoCloseable {
  static final Answer SERVER_ERROR = Answer.error(500, "InternalError");

  private static final String ENDPOINT = "AWS_ENDPOINT_URL";

  private final FaultProxy proxy;

  FaultyStore(Function<Request, Answer> fault) {
    proxy = new FaultProxy(fault);
  }

  /** Faults that are rare enough for a client's retries to get over them. */
  static Function<Request, Answer> occasionalFaults(long seed, Tally tally) {
    Random random = new Random(seed);
    return request -> {
      int thousandth = random.nextInt(1000);
      if (thousandth < 2) {
        tally.count("faults: stalled requests");
        Time.SYSTEM.sleep(Duration.ofMillis(random.nextInt(500, 5000)));
      } else if (thousandth < 10) {
        tally.count("faults: answers of 500 or 503");
        // Seldom a 503, after which a run that shares a budget is slow for minutes.
        return random.nextInt(40) > 0 ? SERVER_ERROR : Answer.error(503, "SlowDown");
      } else if (thousandth < 40 && changesSomething(request)) {
        tally.count("faults: lost responses");
        return FaultProxy.LOSE_RESPONSE;
      }
      return null;
    };
  }

  static boolean changesSomething(Request request) {
    return !request.method().equals("GET") && !request.method().equals("HEAD");
  }

  /** The same table, reached this way. */
  Place reach(Place place) {
    return new Place(place.uri(), this);
  }

  @Override
  public Place newPlace() {
    return reach(Minio.get().newPlace());
  }

  @Override
  public Optional<URI> server() {
    return Optional.of(URI.create(proxy.variables().get(ENDPOINT)));
  }

  @Override
  public Map<String, String> variables() {
    Map<String, String> variables = new HashMap<>(Minio.get().variables());
    variables.putAll(proxy.variables());
    return variables;
  }

  @Override
  public Map<String, String> lanceOptions() {
    Map<String, String> options = new HashMap<>(Minio.get().lanceOptions());
    options.put("aws_endpoint", proxy.variables().get(ENDPOINT));
    return options;
  }

  @Override
  public SortedMap<String, Long> objects(Place place) {
    return Minio.get().objects(place);
  }

  /** Once this returns, no request can land any more, not even one of a client that was killed. */
  @Override
  public void close() {
    try (proxy) {
      proxy.awaitQuiet();
    }
  }
}

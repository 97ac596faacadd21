package dev.squire.e2e.benchmark;

/**
 * What one contender took for one piece of work.
 *
 * @param peakBytes resident memory; 0 if it had no process of its own
 * @param outcome the same for all contenders who did the same work
 */
record Figures(double seconds, long requests, long bytesRead, long peakBytes, String outcome) {
  Figures endingIn(String result) {
    return new Figures(seconds, requests, bytesRead, peakBytes, result);
  }

  String line(String contender) {
    return "  %-12s %7.2f s %7d requests %9.1f MB read %5d MiB resident  %s"
        .formatted(contender, seconds, requests, bytesRead / 1e6, peakBytes >> 20, outcome);
  }
}

package dev.squire.e2e.benchmark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.squire.e2e.support.Minio;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands on loopback in front of {@link Minio}, delays each request, and counts. It only copies
 * bytes, so that a client that reads gigabytes does not wait for it.
 */
final class Meter implements AutoCloseable {
  private static final Duration LATENCY = Duration.ofMillis(20);
  private static final boolean TRACE = Boolean.getBoolean("trace");
  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");

  private interface Copying {
    void run() throws IOException, InterruptedException;
  }

  private final ServerSocket server = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final long startNanos = System.nanoTime();
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong bytesRead = new AtomicLong();

  Meter() throws IOException {
    untilClosed(
        () -> {
          while (true) {
            relay(server.accept());
          }
        });
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getLocalPort();
  }

  long requests() {
    return requests.get();
  }

  /** All that the store sent, headers included. */
  long bytesRead() {
    return bytesRead.get();
  }

  private void relay(Socket client) throws IOException {
    Socket store = new Socket(InetAddress.getLoopbackAddress(), Minio.get().endpoint().getPort());
    client.setTcpNoDelay(true);
    store.setTcpNoDelay(true);
    untilClosed(
        () -> {
          try (client;
              store) {
            passRequests(new BufferedInputStream(client.getInputStream()), store.getOutputStream());
          }
        });
    untilClosed(
        () -> {
          try (client;
              store) {
            byte[] buffer = new byte[1 << 16];
            for (int size; (size = store.getInputStream().read(buffer)) > 0; ) {
              bytesRead.addAndGet(size);
              client.getOutputStream().write(buffer, 0, size);
            }
          }
        });
  }

  private void passRequests(InputStream client, OutputStream store)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[1 << 16];
    while (true) {
      String head = readHead(client);
      requests.incrementAndGet();
      if (TRACE) {
        System.out.printf(
            "%8.3f %s%n",
            (System.nanoTime() - startNanos) / 1e9, head.lines().findFirst().orElseThrow());
      }
      Thread.sleep(LATENCY.toMillis());
      store.write(head.getBytes(ISO_8859_1));
      Matcher length = LENGTH.matcher(head);
      if (length.find()) {
        passBody(client, store, Long.parseLong(length.group(1)), buffer);
      }
    }
  }

  /** As it comes. To hold each part of an upload would cost more the larger the parts are. */
  private static void passBody(InputStream client, OutputStream store, long length, byte[] buffer)
      throws IOException {
    for (long left = length; left > 0; ) {
      int size = client.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (size < 0) {
        throw new EOFException();
      }
      store.write(buffer, 0, size);
      left -= size;
    }
  }

  private static String readHead(InputStream client) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int lastFour = 0; lastFour != 0x0D0A0D0A; ) {
      int next = client.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
      lastFour = lastFour << 8 | next;
    }
    return head.toString();
  }

  private void untilClosed(Copying copying) {
    threads.execute(
        () -> {
          try {
            copying.run();
          } catch (IOException | InterruptedException closed) {
            // One side has hung up. The other sees its own socket close.
          }
        });
  }

  @Override
  public void close() throws IOException {
    server.close();
    threads.shutdownNow();
  }
}

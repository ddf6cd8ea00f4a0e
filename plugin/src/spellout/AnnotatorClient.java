package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Blocking calls to the annotator, over connections that are kept alive. There is one for each node. */
final class AnnotatorClient {
    private static final int MAX_QUOTED_LENGTH = 300;
    /** Calls that leave this close together may reach the annotator in either order. */
    private static final long TOGETHER_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final NodeSettings settings;
    private final HttpClient http;
    private final Set<Call> calls = ConcurrentHashMap.newKeySet();
    private volatile String token = "";

    record Tagged(byte[] body, String tag) {}

    /** Its time runs anew whenever a call that was ahead of it is answered. Later ones do not count: they have passed it by. */
    private static final class Call {
        final long sent = System.nanoTime();
        volatile long since = sent;
    }

    AnnotatorClient(NodeSettings settings, Executor transfers) {
        this.settings = settings;
        HttpClient.Builder builder = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .executor(transfers);
        if (settings.caFile() != null) {
            builder.sslContext(trusting(settings.caFile()));
        }
        http = builder.build();
    }

    void useToken(String secret) {
        if (!secret.strip().matches("[ -~]*")) {
            throw new IllegalArgumentException(NodeSettings.TOKEN + " must be one line of ASCII; add it again.");
        }
        token = secret.strip();
    }

    /** One checked result for each document. */
    List<?> annotate(List<Document> documents, Runnable whenAnswered) throws IOException, InterruptedException {
        byte[] request = Format.JSON.write(Protocol.request(documents));
        if (request.length > Protocol.MAX_MESSAGE_BYTES) {
            // No fault of the annotator's, so no reason to back off.
            return documents.stream().map(document -> OwnObject.pending()).toList();
        }
        HttpRequest.Builder post = HttpRequest.newBuilder(settings.endpoint())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(request));
        Call call = new Call();
        byte[] answer = exchange(post, call).body();
        whenAnswered.run();
        calls.stream().filter(other -> call.sent - other.sent < TOGETHER_NANOS).forEach(other -> other.since = System.nanoTime());
        return Protocol.results(parse(answer), documents);
    }

    /** The search table, or null if it still has that tag. */
    Tagged table(String tag) throws IOException, InterruptedException {
        HttpRequest.Builder get = HttpRequest.newBuilder(settings.endpoint().resolve("table"));
        Tagged answer = exchange(tag == null ? get : get.header("If-None-Match", tag), new Call());
        return tag != null && answer.body().length == 0 ? null : answer;
    }

    private Tagged exchange(HttpRequest.Builder request, Call call) throws IOException, InterruptedException {
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        calls.add(call);
        try {
            return send(request.build(), call);
        } catch (HttpTimeoutException | ProtocolException e) {
            throw e;
        } catch (IOException e) {
            // The annotator may have closed an idle connection just as we took it.
            return send(request.build(), call);
        } finally {
            calls.remove(call);
        }
    }

    /** The transfer runs on other threads, so that neither a name lookup nor a body that trickles can outlast the timeout. */
    private Tagged send(HttpRequest request, Call call) throws IOException, InterruptedException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        CompletableFuture<HttpResponse<Void>> outcome = new CompletableFuture<>();
        var transfer = http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArrayConsumer(part -> {
            part.filter(bytes -> !outcome.isDone()).ifPresent(body::writeBytes);
            if (body.size() > Protocol.MAX_MESSAGE_BYTES) {
                outcome.completeExceptionally(new ProtocolException("its answer is too long"));
            }
        }));
        transfer.thenAccept(outcome::complete).exceptionally(failure -> {
            outcome.completeExceptionally(failure);
            return null;
        });
        try {
            HttpResponse<Void> response = await(outcome, call);
            if (response.statusCode() != 200 && response.statusCode() != 304) {
                String reason = parse(body.toByteArray()).get("error") instanceof String sentence ? ", " + quote(sentence) : "";
                throw new ProtocolException("it answered with status " + response.statusCode() + reason);
            }
            return new Tagged(body.toByteArray(), response.headers().firstValue("ETag").orElse(null));
        } finally {
            transfer.cancel(true);
        }
    }

    private <T> T await(Future<T> outcome, Call call) throws IOException, InterruptedException {
        while (true) {
            long since = call.since;
            try {
                return outcome.get(since + settings.timeout().toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException e) {
                throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
            } catch (TimeoutException e) {
                if (call.since == since) {
                    throw new HttpTimeoutException("no answer within " + NodeSettings.TIMEOUT);
                }
            }
        }
    }

    /** Empty unless the bytes are a JSON object. The parser's message is dropped: it may quote a document. */
    private Map<String, Object> parse(byte[] bytes) {
        try {
            return Format.JSON.read(bytes);
        } catch (RuntimeException | StackOverflowError e) {
            return Map.of();
        }
    }

    private static String quote(String sentence) {
        return '"' + sentence.substring(0, Math.min(sentence.length(), MAX_QUOTED_LENGTH)).replaceAll("\\p{Cc}", " ") + '"';
    }

    private static SSLContext trusting(Path caFile) {
        try (InputStream pem = Files.newInputStream(caFile)) {
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry("ca-" + authorities.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException | SecurityException e) {
            throw new IllegalArgumentException(
                NodeSettings.CA_FILE + " (" + caFile + ") must be a readable PEM file in the config folder.", e);
        }
    }
}

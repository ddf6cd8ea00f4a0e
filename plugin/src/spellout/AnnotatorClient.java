package spellout;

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
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Blocking calls to the annotator, over connections that are kept alive. There is one for each node. */
final class AnnotatorClient {
    private static final int MAX_QUOTED_LENGTH = 300;

    private final NodeSettings settings;
    private final ScheduledExecutorService clock;
    private final HttpClient http;
    private volatile String token = "";

    AnnotatorClient(NodeSettings settings, Executor transfers, ScheduledExecutorService clock) {
        this.settings = settings;
        this.clock = clock;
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

    /** One checked result for each document. Blocks for the timeout at most, name lookup aside. */
    List<?> annotate(List<Document> documents) throws IOException, InterruptedException {
        byte[] request = Format.JSON.write(Protocol.request(documents));
        if (request.length > Protocol.MAX_MESSAGE_BYTES) {
            // No fault of the annotator's, so no reason to back off.
            return documents.stream().map(Document::pending).toList();
        }
        long deadline = System.nanoTime() + settings.timeout().toNanos();
        HttpResponse<InputStream> response;
        try {
            response = post(request, deadline);
        } catch (HttpTimeoutException e) {
            throw e;
        } catch (IOException e) {
            // The annotator may have closed an idle connection just as we took it.
            response = post(request, deadline);
        }
        Map<String, Object> answer = parse(read(response.body(), deadline));
        if (response.statusCode() != 200) {
            String reason = answer.get("error") instanceof String sentence ? ", " + quote(sentence) : "";
            throw new ProtocolException("it answered with status " + response.statusCode() + reason);
        }
        return Protocol.results(answer, documents);
    }

    private HttpResponse<InputStream> post(byte[] body, long deadline) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(settings.endpoint())
            .timeout(Duration.ofNanos(Math.max(1, deadline - System.nanoTime())))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    }

    /** A request's own timeout ends with the headers, so a body that trickles is cut off here. */
    private byte[] read(InputStream body, long deadline) throws IOException {
        Future<?> cutOff = clock.schedule(() -> {
            body.close();
            return null;
        }, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        try (body) {
            byte[] bytes = body.readNBytes(Protocol.MAX_MESSAGE_BYTES);
            if (body.read() >= 0) {
                throw new ProtocolException("its answer is too long");
            }
            return bytes;
        } catch (IOException e) {
            throw System.nanoTime() - deadline >= 0 ? new HttpTimeoutException("its answer did not end in time") : e;
        } finally {
            cutOff.cancel(false);
        }
    }

    /** Empty unless the bytes are a JSON object. The parser's message is dropped: it may quote a document. */
    private Map<String, Object> parse(byte[] bytes) {
        try {
            return Format.JSON.read(bytes);
        } catch (IOException | RuntimeException | StackOverflowError e) {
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

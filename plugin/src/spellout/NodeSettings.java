package spellout;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * Where the annotator is. These are never pipeline options, or whoever may edit a pipeline could
 * send documents and the token anywhere.
 *
 * @param timeout how long the annotator may answer nothing
 * @param caFile null to trust the JDK's certificate authorities
 */
record NodeSettings(URI endpoint, Duration timeout, Path caFile) {
    static final String URL = "spellout.annotator.url";
    static final String TOKEN = "spellout.annotator.token";
    static final String TIMEOUT = "spellout.annotator.timeout";
    static final String CA_FILE = "spellout.annotator.ca_file";
    static final String ALLOW_HTTP = "spellout.annotator.allow_http";

    static final String DEFAULT_URL = "http://127.0.0.1:8750";
    static final long DEFAULT_TIMEOUT_SECONDS = 3;
    static final long MIN_TIMEOUT_MILLIS = 100;

    /** No name is looked up: what it stands for may change while the node runs. */
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1]");

    static NodeSettings of(String url, boolean allowHttp, long timeoutMillis, String caFile, Path configFolder) {
        URI endpoint = endpoint(url);
        if (endpoint.getScheme().equals("http") && !allowHttp && !LOOPBACK.matcher(endpoint.getHost()).matches()) {
            throw new IllegalArgumentException(URL + " would send documents and the token to " + endpoint.getHost()
                + " unencrypted; use https, or set " + ALLOW_HTTP + " to true if you trust that network.");
        }
        Path ca = caFile.isEmpty() ? null : configFolder.resolve(caFile);
        return new NodeSettings(endpoint, Duration.ofMillis(timeoutMillis), ca);
    }

    private static URI endpoint(String url) {
        try {
            URI uri = new URI(url.replaceFirst("/+$", "") + Protocol.PATH);
            boolean web = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
            boolean bare = uri.getUserInfo() == null && uri.getQuery() == null && uri.getFragment() == null;
            if (web && bare && uri.getHost() != null) {
                return uri;
            }
        } catch (URISyntaxException e) {
            // Reported below without the value, which may hold a password.
        }
        throw new IllegalArgumentException(
            URL + " must look like " + DEFAULT_URL + ", with no user name, query, or underscore in the host.");
    }
}

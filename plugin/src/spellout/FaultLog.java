package spellout;

import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.URI;
import java.net.http.HttpTimeoutException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** Tells the operator why documents are pending or out of date, without a line for each write. */
final class FaultLog {
    static final Logger LOGGER = LogManager.getLogger("spellout");
    private static final long REPEAT_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_CAUSES_A_MINUTE = 20;
    private static final int MAX_FRAMES = 8;

    private final URI endpoint;
    private final Map<String, Long> reported = new HashMap<>();
    private boolean warned;
    private volatile String lastCause;

    FaultLog(URI endpoint) {
        this.endpoint = endpoint;
    }

    /** Why a call to the annotator has failed. */
    static String causeOf(Exception failure) {
        if (failure instanceof ConnectException) {
            return "no connection can be made";
        }
        return failure instanceof ProtocolException || failure instanceof HttpTimeoutException ? failure.getMessage() : failure.toString();
    }

    /** Why documents were last left pending. */
    String lastCause() {
        return lastCause;
    }

    synchronized void pending(String cause) {
        lastCause = cause;
        if (isNew(cause)) {
            warned = true;
            LOGGER.warn("Documents are indexed as pending, without meanings from {} ({}); "
                + "`spellout run` annotates them once it is back.", endpoint, cause);
        }
    }

    synchronized void answered() {
        if (warned) {
            warned = false;
            LOGGER.info("The annotator at {} answers.", endpoint);
        }
    }

    synchronized void notRepaired(String index, String cause) {
        if (isNew(index + cause)) {
            LOGGER.warn("Updated documents in {} are pending ({}); `spellout run` annotates them.", index, cause);
        }
    }

    /** A fault of our own. Its message is left out, since it may quote the document. */
    static void notStored(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        LOGGER.error("A write goes on without its meanings, which `spellout run` adds; report this: {} at {}",
            cause.getClass().getName(), Arrays.stream(cause.getStackTrace()).limit(MAX_FRAMES).toList());
    }

    private boolean isNew(String cause) {
        long now = System.nanoTime();
        reported.values().removeIf(time -> now - time > REPEAT_NANOS);
        return reported.size() < MAX_CAUSES_A_MINUTE && reported.putIfAbsent(cause, now) == null;
    }
}

package spellout;

import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;

/**
 * Decides when to leave the annotator alone. While the breaker is open, writes are marked pending at
 * once and only a probe is sent, after pauses that double; no write has to wait to find out.
 */
final class Breaker {
    private static final int FAILURES_TO_OPEN = 3;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(4);
    private static final Duration QUICK = Duration.ofMillis(250);

    private volatile boolean open;
    private int failures;
    private Duration pause = FIRST_PAUSE;

    /**
     * A refused connection delays no write and burdens no annotator. Trying every time costs nothing,
     * and the first write after the annotator starts is annotated.
     */
    static boolean isHarmless(Exception failure, long startedNanos) {
        return failure instanceof ConnectException && System.nanoTime() - startedNanos < QUICK.toNanos();
    }

    boolean isOpen() {
        return open;
    }

    /** Only real documents reset the pause: an overloaded annotator still answers probes. */
    synchronized void succeeded() {
        failures = 0;
        pause = FIRST_PAUSE;
    }

    /** True if this failure opened the breaker; the caller then probes until it can close it. */
    synchronized boolean failed(Exception failure) {
        failures = failure instanceof HttpTimeoutException ? FAILURES_TO_OPEN : Math.min(failures + 1, FAILURES_TO_OPEN);
        if (open || failures < FAILURES_TO_OPEN) {
            return false;
        }
        open = true;
        return true;
    }

    synchronized Duration nextPause() {
        Duration current = pause;
        if (pause.compareTo(LONGEST_PAUSE) < 0) {
            pause = pause.multipliedBy(2);
        }
        return current;
    }

    synchronized void close() {
        failures = 0;
        open = false;
    }
}

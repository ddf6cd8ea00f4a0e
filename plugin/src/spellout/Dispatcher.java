package spellout;

import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * Carries a node's documents to the annotator, on a fixed set of threads. Each comes back exactly
 * once, annotated or else pending. They wait for as long as their queue moves.
 *
 * <p>The annotator's time grows with the text, so only a long document can be slow. Those travel
 * alone and on connections of their own, where they hold up no batch.
 */
final class Dispatcher implements AutoCloseable {
    static final int BATCH_DOCUMENTS = 250;

    private static final int LONG_CHARACTERS = 50_000;
    private static final int CONNECTIONS_PER_QUEUE = 8;
    private static final int TRANSFER_THREADS = 2;
    /** Short, since only a call shows that the annotator has a new model. */
    private static final long MODEL_TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final List<Document> PROBE = List.of(Document.PROBE);

    private final long timeoutNanos;
    private final JobQueue shortJobs = new JobQueue(BATCH_DOCUMENTS);
    private final JobQueue longJobs = new JobQueue(1);
    private final List<JobQueue> queues = List.of(shortJobs, longJobs);
    private final Breaker breaker = new Breaker();
    private final FaultLog log;
    private final ExecutorService senders;
    private final ExecutorService transfers;
    private final AnnotatorClient client;
    private volatile Sighting lastModel;

    private record Sighting(Object model, long nanos) {}

    Dispatcher(NodeSettings settings) {
        timeoutNanos = settings.timeout().toNanos();
        log = new FaultLog(settings.endpoint());
        senders = Executors.newFixedThreadPool(queues.size() * CONNECTIONS_PER_QUEUE, threads("sender"));
        transfers = Executors.newFixedThreadPool(TRANSFER_THREADS, threads("transfer"));
        client = new AnnotatorClient(settings, transfers);
        for (int i = 0; i < CONNECTIONS_PER_QUEUE; i++) {
            queues.forEach(queue -> senders.execute(() -> sendUntilClosed(queue)));
        }
    }

    AnnotatorClient client() {
        return client;
    }

    FaultLog log() {
        return log;
    }

    /** Never blocks or fails. It may complete on one of our threads, where the caller must not go on. */
    CompletableFuture<Void> annotate(List<Job> jobs, boolean paused) {
        List<Job> shortOnes = new ArrayList<>();
        List<Job> longOnes = new ArrayList<>();
        for (Job job : jobs) {
            if (job.document.isEmpty() || paused && job.carried == null) {
                job.finish(null);
            } else if (paused) {
                job.finishUnaided(null);
            } else if (isCurrent(job)) {
                job.finish(job.carried);
            } else {
                (job.characters > LONG_CHARACTERS ? longOnes : shortOnes).add(job);
            }
        }
        offer(shortJobs, shortOnes);
        offer(longJobs, longOnes);
        return CompletableFuture.allOf(jobs.stream().map(job -> job.done).toArray(CompletableFuture[]::new));
    }

    @Override
    public void close() {
        queues.forEach(queue -> finishUnaided(queue.close()));
        List.of(senders, transfers).forEach(ExecutorService::shutdownNow);
    }

    /** Whether the annotator would only repeat what the document carries. */
    private boolean isCurrent(Job job) {
        Sighting seen = lastModel;
        return seen != null
            && System.nanoTime() - seen.nanos() < MODEL_TRUSTED_NANOS
            && job.carried instanceof Map<?, ?> object
            && seen.model().equals(object.get("model"))
            && Protocol.isResult(object, job.document)
            && OwnObject.describes(object, job.document);
    }

    private void offer(JobQueue queue, List<Job> jobs) {
        boolean backingOff = breaker.isOpen();
        List<Job> refused = backingOff || jobs.isEmpty() ? jobs : queue.offer(jobs);
        if (!backingOff && !refused.isEmpty()) {
            log.pending("the queue is full");
        }
        finishUnaided(refused);
    }

    private void sendUntilClosed(JobQueue queue) {
        try {
            while (true) {
                List<Job> batch = queue.take();
                try {
                    send(queue, batch);
                } catch (RuntimeException | Error failure) {
                    // Such as a lack of memory. With its senders gone, a queue would hold its writes for ever.
                    FaultLog.notStored(failure);
                } finally {
                    finishUnaided(batch);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void send(JobQueue queue, List<Job> batch) throws InterruptedException {
        long started = System.nanoTime();
        List<?> results;
        try {
            results = ask(queue, batch);
        } catch (IOException | RuntimeException failure) {
            log.pending(FaultLog.causeOf(failure));
            backOff(queue, batch, failure, started);
            return;
        }
        if (results.get(0) instanceof Map<?, ?> result && result.get("model") != null) {
            lastModel = new Sighting(result.get("model"), System.nanoTime());
        }
        breaker.succeeded();
        log.answered();
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).finish(results.get(i));
        }
    }

    private List<?> ask(JobQueue queue, List<Job> batch) throws IOException, InterruptedException {
        try {
            return client.annotate(batch.stream().map(job -> job.document).toList(), queue::moved);
        } finally {
            queue.release();
        }
    }

    /** One call that hangs while its queue moves, or long documents while the annotator is well, cost only themselves. */
    private void backOff(JobQueue queue, List<Job> batch, Exception failure, long started) throws InterruptedException {
        boolean timedOut = failure instanceof HttpTimeoutException;
        boolean isExcused = timedOut ? queue.hasMovedWithin(timeoutNanos) : Breaker.isHarmless(failure, started);
        if (timedOut && !isExcused && queue == longJobs) {
            finishUnaided(batch);
            finishUnaided(queue.abandon());
            isExcused = isSafe();
        }
        if (!isExcused && breaker.failed(failure)) {
            try {
                finishUnaided(batch);
                queues.forEach(each -> finishUnaided(each.abandon()));
                do {
                    Thread.sleep(breaker.nextPause().toMillis());
                } while (!isSafe());
            } finally {
                breaker.close();
            }
        }
    }

    /** Whether a write would get its answer, or its refusal, without a wait. */
    private boolean isSafe() throws InterruptedException {
        long started = System.nanoTime();
        try {
            client.annotate(PROBE, () -> {});
            return true;
        } catch (IOException | RuntimeException failure) {
            log.pending(FaultLog.causeOf(failure));
            return Breaker.isHarmless(failure, started);
        }
    }

    private void finishUnaided(List<Job> jobs) {
        jobs.stream().filter(job -> !job.done.isDone()).forEach(job -> job.finishUnaided(log.lastCause()));
    }

    private static ThreadFactory threads(String role) {
        return body -> {
            Thread thread = new Thread(Host.privileged(body), "spellout-" + role);
            thread.setDaemon(true);
            return thread;
        };
    }
}

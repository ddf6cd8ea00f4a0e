package spellout;

import java.io.IOException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/**
 * Carries documents to the annotator for every pipeline of a node, on a fixed set of threads. Each
 * document comes back exactly once and within the timeout, annotated or else pending.
 *
 * <p>The annotator's time grows with the text, so only a long document can be slow. Those travel
 * alone and on connections of their own, where they hold up no batch.
 */
final class Dispatcher implements AutoCloseable {
    static final int BATCH_DOCUMENTS = 250;

    private static final int LONG_CHARACTERS = 50_000;
    private static final int CONNECTIONS_PER_QUEUE = 8;
    private static final int TRANSFER_THREADS = 2;
    private static final long DEADLINE_CHECK_MILLIS = 50;
    /** Short, since only a call shows that the annotator has a new model. */
    private static final long MODEL_TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final List<Document> PROBE = List.of(Document.PROBE);

    private final Host host;
    private final Duration timeout;
    private final JobQueue shortJobs = new JobQueue(BATCH_DOCUMENTS);
    private final JobQueue longJobs = new JobQueue(1);
    private final List<JobQueue> queues = List.of(shortJobs, longJobs);
    private final Breaker breaker = new Breaker();
    private final FaultLog log;
    private final ExecutorService senders;
    private final ExecutorService transfers;
    private final ScheduledThreadPoolExecutor clock;
    private final AnnotatorClient client;
    private volatile Sighting lastModel;

    private record Sighting(Object model, long nanos) {}

    Dispatcher(NodeSettings settings, Host host) {
        this.host = host;
        timeout = settings.timeout();
        log = new FaultLog(settings.endpoint());
        senders = Executors.newFixedThreadPool(queues.size() * CONNECTIONS_PER_QUEUE, threads("sender"));
        transfers = Executors.newFixedThreadPool(TRANSFER_THREADS, threads("transfer"));
        clock = new ScheduledThreadPoolExecutor(1, threads("clock"));
        clock.setRemoveOnCancelPolicy(true);
        client = new AnnotatorClient(settings, transfers, clock);
        clock.scheduleWithFixedDelay(this::enforceDeadlines, 0, DEADLINE_CHECK_MILLIS, TimeUnit.MILLISECONDS);
        for (int i = 0; i < CONNECTIONS_PER_QUEUE; i++) {
            queues.forEach(queue -> senders.execute(() -> sendUntilClosed(queue)));
        }
    }

    void useToken(String token) {
        client.useToken(token);
    }

    FaultLog log() {
        return log;
    }

    /** Sets the `spellout` object of each source, then calls `done`, which must not throw. Never blocks. */
    void annotate(TextFields fields, List<Map<String, Object>> sources, Runnable done) {
        Executor callersContext = host.callersContext();
        AtomicInteger unfinished = new AtomicInteger();
        Runnable countDown = () -> {
            if (unfinished.decrementAndGet() == 0) {
                callersContext.execute(done);
            }
        };
        List<Job> jobs = new ArrayList<>(sources.size());
        for (Map<String, Object> source : sources) {
            if (OwnObject.isForeign(source.get(Protocol.FIELD))) {
                continue;
            }
            Document document = fields.read(source);
            boolean isCurrent = !document.isEmpty() && isCurrent(source.get(Protocol.FIELD), document);
            if (!document.isEmpty() && !isCurrent) {
                jobs.add(new Job(document, source, countDown));
            }
            // Meanings of text that is gone are dropped, and nothing is added to a document without any.
            source.keySet().stream()
                .filter(name -> OwnObject.isKey(name) && !(isCurrent && name.equals(Protocol.FIELD)))
                .toList()
                .forEach(source::remove);
        }
        if (jobs.isEmpty()) {
            done.run();
            return;
        }
        unfinished.set(jobs.size());
        for (JobQueue queue : queues) {
            offer(queue, jobs.stream().filter(job -> queue == (job.characters > LONG_CHARACTERS ? longJobs : shortJobs)).toList());
        }
    }

    @Override
    public void close() {
        queues.forEach(queue -> finishUnaided(queue.close()));
        List.of(senders, transfers, clock).forEach(ExecutorService::shutdownNow);
    }

    /** Whether the annotator would only repeat it. A call between an update's read and its write invites conflicts. */
    private boolean isCurrent(Object carried, Document document) {
        Sighting seen = lastModel;
        return seen != null
            && System.nanoTime() - seen.nanos() < MODEL_TRUSTED_NANOS
            && !document.options().containsKey(Protocol.DESCRIBE)
            && carried instanceof Map<?, ?> object
            && seen.model().equals(object.get("model"))
            && Protocol.isResult(carried, document)
            && OwnObject.describes(carried, document);
    }

    private void offer(JobQueue queue, List<Job> jobs) {
        boolean backingOff = breaker.isOpen();
        List<Job> refused = backingOff || jobs.isEmpty() ? jobs : queue.offer(jobs);
        if (!backingOff && !refused.isEmpty()) {
            log.pending("the queue is full");
        }
        refused.forEach(job -> job.finishUnaided(log.lastCause()));
    }

    private void sendUntilClosed(JobQueue queue) {
        try {
            while (true) {
                send(queue, queue.take());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void send(JobQueue queue, List<Job> batch) throws InterruptedException {
        long started = System.nanoTime();
        try {
            List<?> results = client.annotate(batch.stream().map(job -> job.document).toList());
            if (results.get(0) instanceof Map<?, ?> result && result.get("model") != null) {
                lastModel = new Sighting(result.get("model"), System.nanoTime());
            }
            breaker.succeeded();
            log.answered();
            queue.release(batch);
            finish(batch, i -> batch.get(i).finish(results.get(i)));
        } catch (IOException | RuntimeException failure) {
            log.pending(failure);
            boolean isExcused = Breaker.isHarmless(failure, started) || queue == longJobs && failure instanceof HttpTimeoutException && isSafe();
            boolean opened = !isExcused && breaker.failed(failure);
            queue.release(batch);
            finishUnaided(batch);
            if (opened) {
                finishUnaided(abandon(System.nanoTime()));
                do {
                    Thread.sleep(breaker.nextPause().toMillis());
                } while (!isSafe());
                breaker.close();
            }
        }
    }

    /** Whether a write would get its answer, or its refusal, without a wait. */
    private boolean isSafe() throws InterruptedException {
        long started = System.nanoTime();
        try {
            client.annotate(PROBE);
            return true;
        } catch (IOException | RuntimeException failure) {
            log.pending(failure);
            return Breaker.isHarmless(failure, started);
        }
    }

    private void enforceDeadlines() {
        List<Job> late = abandon(System.nanoTime() - timeout.toNanos());
        if (!late.isEmpty()) {
            log.pending("no answer within " + NodeSettings.TIMEOUT);
            finishUnaided(late);
        }
    }

    private List<Job> abandon(long arrivedBy) {
        return queues.stream().flatMap(queue -> queue.abandon(arrivedBy).stream()).toList();
    }

    private void finishUnaided(List<Job> jobs) {
        finish(jobs, i -> jobs.get(i).finishUnaided(log.lastCause()));
    }

    /** The rest of the pipeline runs on the engine's threads, so that it cannot hold up ours. */
    private void finish(List<Job> jobs, IntConsumer finishJobAt) {
        if (jobs.isEmpty()) {
            return;
        }
        Runnable resumeAll = () -> {
            for (int i = 0; i < jobs.size(); i++) {
                try {
                    finishJobAt.accept(i);
                } catch (RuntimeException e) {
                    log.resumeFailed(e);
                }
            }
        };
        try {
            host.execute(resumeAll);
        } catch (RejectedExecutionException nodeIsStopping) {
            resumeAll.run();
        }
    }

    private ThreadFactory threads(String role) {
        return body -> {
            Thread thread = new Thread(Host.privileged(body), "spellout-" + role);
            thread.setDaemon(true);
            return thread;
        };
    }
}

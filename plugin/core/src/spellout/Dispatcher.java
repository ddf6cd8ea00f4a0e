package spellout;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/**
 * Carries documents to the annotator for every pipeline of a node, on a fixed set of threads. Each
 * document comes back exactly once and within the timeout, annotated or else pending.
 */
final class Dispatcher implements AutoCloseable {
    private static final int CONNECTIONS = 8;
    private static final int TRANSFER_THREADS = 2;
    private static final long DEADLINE_CHECK_MILLIS = 50;
    private static final List<Document> PROBE = List.of(Document.PROBE);

    private final Host host;
    private final Duration timeout;
    private final JobQueue queue = new JobQueue();
    private final Breaker breaker = new Breaker();
    private final FaultLog log;
    private final ExecutorService senders;
    private final ExecutorService transfers;
    private final ScheduledThreadPoolExecutor clock;
    private final AnnotatorClient client;

    Dispatcher(NodeSettings settings, Host host) {
        this.host = host;
        timeout = settings.timeout();
        log = new FaultLog(settings.endpoint());
        senders = Executors.newFixedThreadPool(CONNECTIONS, threads("sender"));
        transfers = Executors.newFixedThreadPool(TRANSFER_THREADS, threads("transfer"));
        clock = new ScheduledThreadPoolExecutor(1, threads("clock"));
        clock.setRemoveOnCancelPolicy(true);
        client = new AnnotatorClient(settings, host, transfers, clock);
        clock.scheduleWithFixedDelay(this::enforceDeadlines, 0, DEADLINE_CHECK_MILLIS, TimeUnit.MILLISECONDS);
        for (int i = 0; i < CONNECTIONS; i++) {
            senders.execute(this::sendUntilClosed);
        }
    }

    void useToken(String token) {
        client.useToken(token);
    }

    /** Sets the `spellout` object of each source, then calls `done`. Never blocks. */
    void annotate(TextFields fields, List<Map<String, Object>> sources, Runnable done) {
        Runnable resume = host.inCallersContext(done);
        AtomicInteger unfinished = new AtomicInteger();
        Runnable countDown = () -> {
            if (unfinished.decrementAndGet() == 0) {
                resume.run();
            }
        };
        List<Job> jobs = new ArrayList<>(sources.size());
        for (Map<String, Object> source : sources) {
            Document document = fields.read(source);
            if (document.isEmpty()) {
                // Nothing is added, as this may be the fragment of an upsert; meanings of text that is gone are dropped.
                source.remove(Protocol.FIELD);
            } else {
                jobs.add(new Job(document, source, countDown));
            }
        }
        if (jobs.isEmpty()) {
            done.run();
            return;
        }
        unfinished.set(jobs.size());
        boolean backingOff = breaker.isOpen();
        List<Job> refused = backingOff ? jobs : queue.offer(jobs);
        if (!backingOff && !refused.isEmpty()) {
            log.pending("the queue is full");
        }
        refused.forEach(job -> job.finish(job.document.pending()));
    }

    @Override
    public void close() {
        finishAsPending(queue.close());
        List.of(senders, transfers, clock).forEach(ExecutorService::shutdownNow);
    }

    private void sendUntilClosed() {
        try {
            while (true) {
                send(queue.take());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void send(List<Job> batch) throws InterruptedException {
        long started = System.nanoTime();
        try {
            List<?> results = client.annotate(batch.stream().map(job -> job.document).toList());
            breaker.succeeded();
            log.answered();
            queue.release(batch);
            finish(batch, results::get);
        } catch (IOException | RuntimeException failure) {
            log.pending(failure);
            boolean opened = !Breaker.isHarmless(failure, started) && breaker.failed(failure);
            queue.release(batch);
            finishAsPending(batch);
            if (opened) {
                finishAsPending(queue.abandon(System.nanoTime()));
                probeUntilSafe();
                breaker.close();
            }
        }
    }

    private void probeUntilSafe() throws InterruptedException {
        while (true) {
            Thread.sleep(breaker.nextPause().toMillis());
            long started = System.nanoTime();
            try {
                client.annotate(PROBE);
                return;
            } catch (IOException | RuntimeException failure) {
                log.pending(failure);
                if (Breaker.isHarmless(failure, started)) {
                    return;
                }
            }
        }
    }

    private void enforceDeadlines() {
        List<Job> late = queue.abandon(System.nanoTime() - timeout.toNanos());
        if (!late.isEmpty()) {
            log.pending("no answer within " + NodeSettings.TIMEOUT);
            finishAsPending(late);
        }
    }

    private void finishAsPending(List<Job> jobs) {
        finish(jobs, position -> jobs.get(position).document.pending());
    }

    /** The rest of the pipeline runs on the engine's threads, so that it cannot hold up ours. */
    private void finish(List<Job> jobs, IntFunction<Object> resultAt) {
        Runnable resumeAll = () -> {
            for (int i = 0; i < jobs.size(); i++) {
                try {
                    jobs.get(i).finish(resultAt.apply(i));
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
            Thread thread = new Thread(host.privileged(body), "spellout-" + role);
            thread.setDaemon(true);
            return thread;
        };
    }
}

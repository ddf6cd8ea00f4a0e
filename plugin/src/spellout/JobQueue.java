package spellout;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A bounded queue that hands out batches. While no request is out, a document leaves at once; while
 * one is, documents gather for a moment. So a lone write never waits and a bulk travels together.
 */
final class JobQueue {
    private static final int MAX_DOCUMENTS = 100_000;
    private static final long MAX_CHARACTERS = 128_000_000;
    private static final long BATCH_CHARACTERS = 500_000;
    private static final long GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Deque<Job> waiting = new ArrayDeque<>();
    private final int batchDocuments;
    private long waitingCharacters;
    private int batchesOut;
    private Long lastMoved;
    private boolean closed;

    JobQueue(int batchDocuments) {
        this.batchDocuments = batchDocuments;
    }

    /** Returns the jobs for which there is no room. */
    synchronized List<Job> offer(List<Job> jobs) {
        boolean wasEmpty = waiting.isEmpty();
        int taken = 0;
        while (taken < jobs.size() && !closed && waiting.size() < MAX_DOCUMENTS && waitingCharacters < MAX_CHARACTERS) {
            Job job = jobs.get(taken++);
            waiting.add(job);
            waitingCharacters += job.characters;
        }
        if (wasEmpty || hasFullBatch()) {
            notify();
        }
        return jobs.subList(taken, jobs.size());
    }

    /** Blocks until a batch is due. The caller must release it. */
    synchronized List<Job> take() throws InterruptedException {
        while (true) {
            if (waiting.isEmpty()) {
                wait();
                continue;
            }
            long patience = waiting.peek().arrived + GATHER_NANOS - System.nanoTime();
            if (batchesOut == 0 || hasFullBatch() || patience <= 0) {
                return nextBatch();
            }
            TimeUnit.NANOSECONDS.timedWait(this, patience);
        }
    }

    synchronized void release() {
        batchesOut--;
    }

    /** Notes that one of its batches has been answered. */
    synchronized void moved() {
        lastMoved = System.nanoTime();
    }

    synchronized boolean hasMovedWithin(long nanos) {
        return lastMoved != null && System.nanoTime() - lastMoved < nanos;
    }

    /** Gives up the jobs that wait. */
    synchronized List<Job> abandon() {
        List<Job> abandoned = new ArrayList<>(waiting);
        waiting.clear();
        waitingCharacters = 0;
        return abandoned;
    }

    /** Takes no more jobs, and gives up those that it holds. */
    synchronized List<Job> close() {
        closed = true;
        return abandon();
    }

    private boolean hasFullBatch() {
        return waiting.size() >= batchDocuments || waitingCharacters >= BATCH_CHARACTERS;
    }

    private List<Job> nextBatch() {
        List<Job> batch = new ArrayList<>();
        long room = BATCH_CHARACTERS;
        do {
            Job job = poll();
            batch.add(job);
            room -= job.characters;
        } while (!waiting.isEmpty() && batch.size() < batchDocuments && waiting.peek().characters <= room);
        batchesOut++;
        if (!waiting.isEmpty()) {
            notify();
        }
        return batch;
    }

    private Job poll() {
        Job job = waiting.remove();
        waitingCharacters -= job.characters;
        return job;
    }
}

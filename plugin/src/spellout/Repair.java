package spellout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.elasticsearch.action.DocWriteResponse;
import org.elasticsearch.action.bulk.BulkRequest;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.support.WriteRequest.RefreshPolicy;
import spellout.StoredDocuments.Address;
import spellout.StoredDocuments.Reply;

/**
 * Gives meanings, in the background, to documents whose text could not be known before they were written.
 * They are pending meanwhile, so giving up loses nothing that `reindex` will not find. The whole node
 * has one request of it out at a time, and a busy shard slows all of it down.
 */
final class Repair {
    private static final int MAX_WAITING = 100_000;
    /** With pauses that double, about a minute. */
    private static final int ATTEMPTS = 10;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration PAUSE_WHEN_BUSY = Duration.ofSeconds(1);
    private static final int CONFLICT = 409;
    private static final int TOO_BUSY = 429;
    private static final int UNAVAILABLE = 503;

    private final Host host;
    private final Dispatcher dispatcher;
    private final Set<Place> waiting = new HashSet<>();
    private CompletableFuture<Void> last = completedFuture(null);

    private record Place(String index, Address address) {}

    private record Rewrite(Address address, IndexRequest write) {}

    Repair(Host host, Dispatcher dispatcher) {
        this.host = host;
        this.dispatcher = dispatcher;
    }

    /** With the rights of the present request. Completes, and never fails, when each document has been tried once. */
    CompletableFuture<Void> annotate(String index, List<Address> addresses) {
        return annotate(new StoredDocuments(host, index), addresses, false);
    }

    /** @param refreshes whether the writer asked to find its writes at once */
    CompletableFuture<Void> annotate(StoredDocuments documents, List<Address> addresses, boolean refreshes) {
        return new Round(documents, refreshes, 0).schedule(addresses);
    }

    /** Leaves out those that wait already, as their read is yet to come. */
    private synchronized List<Address> admit(String index, List<Address> addresses) {
        if (waiting.size() + addresses.size() > MAX_WAITING) {
            dispatcher.log().notRepaired(index, "too many are waiting");
        }
        return addresses.stream().filter(address -> waiting.size() < MAX_WAITING && waiting.add(new Place(index, address))).toList();
    }

    private synchronized void release(String index, List<Address> addresses) {
        addresses.forEach(address -> waiting.remove(new Place(index, address)));
    }

    private synchronized CompletableFuture<Void> inTurn(Round round, List<Address> addresses) {
        last = last.thenComposeAsync(nothing -> round.run(addresses), round.documents.writer()).exceptionally(failure -> {
            round.giveUp(failure.getCause() == null ? failure : failure.getCause());
            return null;
        });
        return last;
    }

    private CompletableFuture<Void> after(Duration pause) {
        CompletableFuture<Void> over = new CompletableFuture<>();
        try {
            host.schedule(pause, () -> over.complete(null));
        } catch (RuntimeException nodeIsStopping) {
            over.complete(null);
        }
        return over;
    }

    /** One attempt at some documents of one writer. Its steps follow each other, so its state needs no lock. */
    private final class Round {
        private final StoredDocuments documents;
        private final boolean refreshes;
        private final int attempt;
        private final List<Address> again = new ArrayList<>();
        private boolean isBusy;

        Round(StoredDocuments documents, boolean refreshes, int attempt) {
            this.documents = documents;
            this.refreshes = refreshes;
            this.attempt = attempt;
        }

        CompletableFuture<Void> schedule(List<Address> addresses) {
            List<Address> admitted = addresses.isEmpty() ? addresses : admit(documents.index(), addresses);
            return admitted.isEmpty() ? completedFuture(null) : after(FIRST_PAUSE.multipliedBy(1L << attempt)).thenCompose(nothing -> inTurn(this, admitted));
        }

        CompletableFuture<Void> run(List<Address> addresses) {
            release(documents.index(), addresses);
            return documents.read(coverage() == null ? List.of() : addresses, List.of(), this::mend)
                .thenRun(() -> new Round(documents, refreshes, attempt + 1).schedule(again));
        }

        private CompletableFuture<Void> mend(Map<Address, Reply> found) {
            Coverage coverage = coverage();
            if (coverage == null) {
                return completedFuture(null);
            }
            List<Job> jobs = new ArrayList<>();
            var rewrites = new ConcurrentLinkedQueue<Rewrite>();
            found.forEach((address, stored) -> {
                try {
                    if (succeeded(address, stored)) {
                        jobs.addAll(examine(address, stored, coverage.fields(), rewrites));
                    }
                } catch (RuntimeException unreadable) {
                    giveUp(unreadable);
                }
            });
            return dispatcher.annotate(jobs, coverage.paused())
                .thenComposeAsync(nothing -> send(List.copyOf(rewrites)), documents.writer())
                .thenCompose(nothing -> rest());
        }

        /** No job if its object is true, or not ours. */
        private List<Job> examine(Address address, Reply stored, TextFields fields, Queue<Rewrite> rewrites) {
            Source source = stored.source();
            Map<String, Object> part = source.part(fields);
            Object carried = part.get(Protocol.FIELD);
            Document document = fields.read(part);
            if (OwnObject.isForeign(carried) || OwnObject.describes(carried, document)) {
                return List.of();
            }
            return List.of(new Job(document, carried, object -> {
                boolean isNews = object == null ? carried != null : !(OwnObject.isPending(object) && OwnObject.isPending(carried));
                if (isNews) {
                    DocWriteResponse read = stored.response();
                    rewrites.add(new Rewrite(address, new IndexRequest(documents.nameFor(address))
                        .id(address.id())
                        .routing(address.routing())
                        .source(source.withOwn(OwnObject.asMembers(object)), Engine.typeOf(source.bytes))
                        .setIfSeqNo(read.getSeqNo())
                        .setIfPrimaryTerm(read.getPrimaryTerm())
                        .setPipeline(KeepVersion.pipeline(read.getVersion()))));
                }
            }));
        }

        private CompletableFuture<Void> send(List<Rewrite> rewrites) {
            if (rewrites.isEmpty() || coverage() == null || Mappings.of(documents.metadata()).runsInference()) {
                return completedFuture(null);
            }
            BulkRequest bulk = new BulkRequest().setRefreshPolicy(refreshes ? RefreshPolicy.IMMEDIATE : RefreshPolicy.NONE);
            rewrites.forEach(rewrite -> bulk.add(rewrite.write()));
            return documents.send(bulk).thenAccept(replies -> {
                for (int i = 0; i < replies.size(); i++) {
                    succeeded(rewrites.get(i).address(), replies.get(i));
                }
            });
        }

        private CompletableFuture<Void> rest() {
            boolean wasBusy = isBusy;
            isBusy = false;
            return wasBusy ? after(PAUSE_WHEN_BUSY) : completedFuture(null);
        }

        /** A failure is kept for the next round, or else logged. */
        private boolean succeeded(Address address, Reply reply) {
            int status = reply.status();
            isBusy |= status == TOO_BUSY;
            if ((status == CONFLICT || status == TOO_BUSY || status == UNAVAILABLE) && attempt + 1 < ATTEMPTS) {
                again.add(address);
            } else if (reply.failure() != null && status != StoredDocuments.NOT_FOUND) {
                giveUp(reply.failure());
            }
            return reply.failure() == null;
        }

        /** Only the kind of failure is given, since its message may quote the document. */
        void giveUp(Throwable failure) {
            dispatcher.log().notRepaired(documents.index(), failure.getClass().getSimpleName());
        }

        /** As it is now; null once the index is torn down. */
        private Coverage coverage() {
            return host.coverage(documents.metadata());
        }
    }
}

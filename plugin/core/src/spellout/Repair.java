package spellout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import spellout.Shard.Address;
import spellout.Shard.Failed;
import spellout.Shard.Found;
import spellout.Shard.Reply;
import spellout.Shard.Revision;
import spellout.Shard.Rewrite;
import spellout.Shard.Written;

/**
 * Reads the documents that a bulk has updated, and rewrites those whose text has changed. The bulk is
 * answered afterwards: a repair in the background would make the writer's next `if_seq_no` fail.
 */
final class Repair {
    private static final int DOCUMENTS_AT_ONCE = 500;
    private static final int ATTEMPTS = 10;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    private static final int TOO_BUSY = 429;

    private final Shard shard;
    private final Coverage coverage;
    private final Dispatcher dispatcher;
    private final Host host;
    private final Executor writersContext;
    private final Map<Revision, Revision> successors = new HashMap<>();
    /** Kept so that a further attempt waits for no annotator, and can slip in between another writer's updates. */
    private final Map<Document, Object> annotated = new HashMap<>();

    private record Outdated(Address address, Found found, Document document, Map<String, Object> source) {}

    /** To be made on a thread that has the writer's request headers. */
    Repair(Shard shard, Coverage coverage, Dispatcher dispatcher, Host host) {
        this.shard = shard;
        this.coverage = coverage;
        this.dispatcher = dispatcher;
        this.host = host;
        writersContext = host.callersContext();
    }

    /** Tells `done` which revisions it has replaced by which. It does so whatever fails, as the updates themselves have succeeded. */
    void run(List<Address> addresses, Consumer<Map<Revision, Revision>> done) {
        CompletableFuture<Void> start = new CompletableFuture<>();
        CompletableFuture<Void> work = start;
        for (int from = 0; from < addresses.size(); from += DOCUMENTS_AT_ONCE) {
            List<Address> part = addresses.subList(from, Math.min(from + DOCUMENTS_AT_ONCE, addresses.size()));
            work = work.thenComposeAsync(previous -> new Attempt(1).on(part).thenRun(annotated::clear), this::asWriter);
        }
        work.whenComplete((nothing, failure) -> {
            if (failure != null) {
                dispatcher.log().notRepaired(addresses.get(0).index(), failure.getCause());
            }
            writersContext.execute(() -> done.accept(successors));
        });
        start.complete(null);
    }

    /** Replies arrive on the engine's network threads, which must not be kept busy. */
    private void asWriter(Runnable task) {
        host.execute(() -> writersContext.execute(task));
    }

    /** A pending document has no meanings to outlive its text, and waits for `reindex`. */
    private boolean isOutdated(Object carried, Document document) {
        if (carried == null) {
            return !document.isEmpty() && !coverage.paused();
        }
        return !OwnObject.isForeign(carried)
            && (document.isEmpty() || !OwnObject.isPending(carried) && !OwnObject.describes(carried, document));
    }

    private final class Attempt {
        private final int number;
        private final List<Outdated> outdated = new ArrayList<>();
        private final List<Address> again = new ArrayList<>();

        Attempt(int number) {
            this.number = number;
        }

        CompletableFuture<Void> on(List<Address> addresses) {
            return !shard.exists() ? completedFuture(null) : shard.read(addresses)
                .thenAcceptAsync(replies -> examine(addresses, replies), Repair.this::asWriter)
                .thenCompose(examined -> annotate())
                .thenComposeAsync(done -> rewrite(), Repair.this::asWriter)
                .thenCompose(rewritten -> retry());
        }

        private void examine(List<Address> addresses, List<Reply> replies) {
            for (int i = 0; i < replies.size(); i++) {
                if (replies.get(i) instanceof Found found) {
                    Map<String, Object> source = parse(found);
                    Document document = coverage.fields().read(source);
                    if (isOutdated(source.get(Protocol.FIELD), document)) {
                        source.put(Protocol.FIELD, OwnObject.unaided(null, document));
                        outdated.add(new Outdated(addresses.get(i), found, document, source));
                    }
                } else {
                    failed(addresses.get(i), (Failed) replies.get(i));
                }
            }
        }

        private CompletableFuture<Void> annotate() {
            List<Map<String, Object>> sources = outdated.stream()
                .filter(each -> !coverage.paused() && !annotated.containsKey(each.document()))
                .map(Outdated::source)
                .toList();
            CompletableFuture<Void> done = new CompletableFuture<>();
            dispatcher.annotate(coverage.fields(), sources, () -> done.complete(null));
            return done;
        }

        private CompletableFuture<Void> rewrite() {
            if (outdated.isEmpty() || !shard.exists()) {
                return completedFuture(null);
            }
            return shard.rewrite(outdated.stream().map(this::repaired).toList()).thenAccept(replies -> {
                for (int i = 0; i < replies.size(); i++) {
                    if (replies.get(i) instanceof Written written) {
                        successors.put(outdated.get(i).found().revision(), written.revision());
                    } else {
                        failed(outdated.get(i).address(), (Failed) replies.get(i));
                    }
                }
            });
        }

        private Rewrite repaired(Outdated old) {
            Found found = old.found();
            Object object = annotated.computeIfAbsent(old.document(), document -> old.source().get(Protocol.FIELD));
            try {
                return new Rewrite(old.address(), found.revision(), Source.of(found.bytes(), found.format()).withOwn(object), found.format());
            } catch (IOException e) {
                throw new CompletionException(e);
            }
        }

        private void failed(Address address, Failed failure) {
            if (number < ATTEMPTS && (failure.status() == CONFLICT || failure.status() == TOO_BUSY)) {
                again.add(address);
            } else if (failure.status() != NOT_FOUND) {
                dispatcher.log().notRepaired(address.index(), failure.cause());
            }
        }

        private CompletableFuture<Void> retry() {
            if (again.isEmpty()) {
                return completedFuture(null);
            }
            CompletableFuture<Void> pause = new CompletableFuture<>();
            host.schedule(FIRST_PAUSE.multipliedBy(1L << (number - 1)), () -> pause.complete(null));
            return pause.thenComposeAsync(over -> new Attempt(number + 1).on(again), Repair.this::asWriter);
        }
    }

    private static Map<String, Object> parse(Found found) {
        try {
            return found.format().read(found.bytes());
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }
}

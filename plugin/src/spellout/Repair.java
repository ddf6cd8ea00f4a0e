package spellout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
 *
 * <p>A rewrite can lose every race on a busy document, or find no room on a busy node. After some rounds
 * the old meanings are emptied by a small update that needs no luck, the bulk is answered, and further
 * rounds follow in the background. One step runs at a time, so the state needs no lock.
 */
final class Repair {
    private static final int ROUNDS_BEFORE_ANSWER = 10;
    /** About ten minutes. */
    private static final int ROUNDS = 130;
    private static final long FIRST_PAUSE_MILLIS = 10;
    private static final int MAX_DOUBLINGS = 9;
    private static final long MAX_BATCH_BYTES = 4 << 20;
    private static final long MIN_BATCH_BYTES = 64 << 10;
    /** Sizes are known only after a read, so each read is sized by the one before. */
    private static final int FIRST_READ = 8;
    private static final int LARGEST_READ = 64;
    private static final int MAX_REMEMBERED = 500;
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    private static final int TOO_BUSY = 429;

    /** The revision that took another's place, and its object, or null for none. */
    record Successor(Revision revision, Object object) {}

    /** @param source parsed, and with the object that it should have in the place of the carried one */
    private record Outdated(Address address, Found found, Document document, Object carried, Map<String, Object> source) {
        Object fresh() {
            return source.get(Protocol.FIELD);
        }

        Object text() {
            return List.of(document.digest(), document.options());
        }
    }

    private final Shard shard;
    private final Dispatcher dispatcher;
    private final Host host;
    private final Executor writersContext;
    private final Deque<Address> unread = new ArrayDeque<>();
    private final Deque<Outdated> outdated = new ArrayDeque<>();
    private final List<Address> again = new ArrayList<>();
    /** By text, so that a further round waits for no annotator, and can slip in between another writer's updates. */
    private final Map<Object, Object> annotated = new HashMap<>();
    private final Map<Revision, Successor> successors = new HashMap<>();
    private Consumer<Map<Revision, Successor>> done;
    private String index;
    private int round = 1;
    private int readCount = FIRST_READ;
    private long batchBytes = MAX_BATCH_BYTES;
    private long outdatedBytes;

    /** To be made on a thread that has the writer's request headers. */
    Repair(Shard shard, Dispatcher dispatcher, Host host) {
        this.shard = shard;
        this.dispatcher = dispatcher;
        this.host = host;
        writersContext = host.callersContext();
    }

    /** Tells `done` which revisions it has replaced by which. It does so whatever fails, as the updates themselves have succeeded. */
    void run(List<Address> addresses, Consumer<Map<Revision, Successor>> done) {
        this.done = done;
        if (addresses.isEmpty()) {
            answer();
            return;
        }
        index = addresses.get(0).index();
        unread.addAll(addresses);
        goOn();
    }

    private void goOn() {
        completedFuture(null).thenComposeAsync(nothing -> step(), this::asWriter).whenComplete((hasMore, failure) -> {
            if (failure == null && hasMore) {
                goOn();
                return;
            }
            if (failure != null) {
                dispatcher.log().notRepaired(index, failure.getCause() == null ? failure : failure.getCause());
            }
            answer();
        });
    }

    /** False when nothing is left to do. */
    private CompletableFuture<Boolean> step() {
        Coverage coverage = shard.coverage();
        if (coverage == null || unread.isEmpty() && outdated.isEmpty() && again.isEmpty()) {
            return completedFuture(false);
        }
        boolean readsOn = !unread.isEmpty() && outdatedBytes < batchBytes;
        return (readsOn ? read(coverage) : outdated.isEmpty() ? nextRound() : mend(coverage)).thenApply(nothing -> true);
    }

    private CompletableFuture<Void> nextRound() {
        if (round == ROUNDS_BEFORE_ANSWER) {
            answer();
        }
        unread.addAll(again);
        again.clear();
        Duration delay = Duration.ofMillis(FIRST_PAUSE_MILLIS << Math.min(round++ - 1, MAX_DOUBLINGS));
        CompletableFuture<Void> pause = new CompletableFuture<>();
        host.schedule(delay, () -> pause.complete(null));
        return pause;
    }

    private void answer() {
        var waiting = done;
        done = null;
        if (waiting != null) {
            writersContext.execute(() -> waiting.accept(successors));
        }
        successors.clear();
    }

    private CompletableFuture<Void> read(Coverage coverage) {
        List<Address> addresses = new ArrayList<>();
        while (addresses.size() < readCount && !unread.isEmpty()) {
            addresses.add(unread.remove());
        }
        return shard.read(addresses).thenAcceptAsync(replies -> {
            int largest = 1;
            for (int i = 0; i < replies.size(); i++) {
                if (replies.get(i) instanceof Found found) {
                    largest = Math.max(largest, found.bytes().length);
                    examine(addresses.get(i), found, coverage);
                } else {
                    failed(addresses.get(i), (Failed) replies.get(i));
                }
            }
            long wanted = isTooBusy(replies) ? readCount / 2 : Math.min(batchBytes / largest, readCount * 4L);
            readCount = (int) Math.max(1, Math.min(wanted, LARGEST_READ));
        }, this::asWriter);
    }

    private void examine(Address address, Found found, Coverage coverage) {
        try {
            Map<String, Object> source = found.format().read(found.bytes());
            Document document = coverage.fields().read(source);
            Object carried = source.get(Protocol.FIELD);
            boolean isOutdated = carried == null
                ? !document.isEmpty() && !coverage.paused()
                : !OwnObject.isForeign(carried) && (document.isEmpty() || !OwnObject.describes(carried, document));
            if (isOutdated) {
                source.put(Protocol.FIELD, OwnObject.unaided(null, document));
                outdated.add(new Outdated(address, found, document, carried, source));
                outdatedBytes += found.bytes().length;
            }
        } catch (IOException | RuntimeException unreadable) {
            dispatcher.log().notRepaired(index, unreadable);
        }
    }

    private CompletableFuture<Void> mend(Coverage coverage) {
        List<Outdated> batch = new ArrayList<>();
        long before = outdatedBytes;
        do {
            outdatedBytes -= outdated.peek().found().bytes().length;
            batch.add(outdated.remove());
        } while (!outdated.isEmpty() && before - outdatedBytes + outdated.peek().found().bytes().length <= batchBytes);
        List<Map<String, Object>> sources = new ArrayList<>();
        for (Outdated each : batch) {
            Object known = annotated.isEmpty() ? null : annotated.remove(each.text());
            if (known != null) {
                each.source().put(Protocol.FIELD, known);
            } else if (!coverage.paused()) {
                sources.add(each.source());
            }
        }
        CompletableFuture<Void> annotation = new CompletableFuture<>();
        dispatcher.annotate(coverage.fields(), sources, () -> annotation.complete(null));
        return annotation.thenComposeAsync(nothing -> rewrite(batch), this::asWriter);
    }

    private CompletableFuture<Void> rewrite(List<Outdated> batch) {
        List<Outdated> sent = new ArrayList<>();
        List<Rewrite> rewrites = new ArrayList<>();
        for (Outdated each : batch) {
            if (OwnObject.isPending(each.carried()) && OwnObject.isPending(each.fresh())) {
                continue;
            }
            try {
                Found found = each.found();
                byte[] bytes = Source.of(found.bytes(), found.format()).withOwn(each.fresh());
                rewrites.add(new Rewrite(each.address(), found.revision(), bytes, found.format()));
                sent.add(each);
            } catch (IOException | RuntimeException unreadable) {
                dispatcher.log().notRepaired(index, unreadable);
            }
        }
        if (sent.isEmpty() || shard.coverage() == null) {
            return completedFuture(null);
        }
        long size = rewrites.stream().mapToLong(each -> each.bytes().length).sum();
        return shard.rewrite(rewrites).thenComposeAsync(replies -> {
            long wanted = isTooBusy(replies) ? size / 2 : batchBytes + batchBytes / 4;
            batchBytes = Math.max(MIN_BATCH_BYTES, Math.min(wanted, MAX_BATCH_BYTES));
            return settle(sent, replies);
        }, this::asWriter);
    }

    private CompletableFuture<Void> settle(List<Outdated> sent, List<Reply> replies) {
        Map<Address, Map<String, Object>> blanks = new HashMap<>();
        for (int i = 0; i < replies.size(); i++) {
            Outdated each = sent.get(i);
            if (replies.get(i) instanceof Written written) {
                successors.put(each.found().revision(), new Successor(written.revision(), each.fresh()));
                continue;
            }
            Failed failure = (Failed) replies.get(i);
            boolean isTriedAgain = failed(each.address(), failure);
            if (isTriedAgain && annotated.size() < MAX_REMEMBERED) {
                annotated.put(each.text(), each.fresh());
            }
            boolean hasOldMeanings = each.carried() != null && !OwnObject.isPending(each.carried());
            if (hasOldMeanings && failure.status() != NOT_FOUND && (!isTriedAgain || round >= ROUNDS_BEFORE_ANSWER)) {
                blanks.put(each.address(), OwnObject.blank(each.carried(), each.document()));
            }
        }
        return blanks.isEmpty() || shard.coverage() == null ? completedFuture(null) : shard.merge(blanks);
    }

    /** True if the next round will try again. */
    private boolean failed(Address address, Failed failure) {
        boolean mayPass = failure.status() == CONFLICT || failure.status() == TOO_BUSY;
        if (failure.status() != NOT_FOUND && (!mayPass || round >= ROUNDS_BEFORE_ANSWER)) {
            dispatcher.log().notRepaired(index, failure.cause());
        }
        return mayPass && round < ROUNDS && again.add(address);
    }

    private static boolean isTooBusy(List<Reply> replies) {
        return replies.stream().anyMatch(reply -> reply instanceof Failed failure && failure.status() == TOO_BUSY);
    }

    /** Replies arrive on the engine's network threads, which must not be kept busy. */
    private void asWriter(Runnable task) {
        host.execute(() -> writersContext.execute(task));
    }
}

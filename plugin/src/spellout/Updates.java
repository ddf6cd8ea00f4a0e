package spellout;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.DocWriteResponse;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.update.UpdateRequest;
import org.elasticsearch.common.xcontent.XContentHelper;
import spellout.StoredDocuments.Address;
import spellout.StoredDocuments.Reply;

/**
 * Annotates updates before the engine sees them, so that each is one write. It reads the stored text,
 * merges each fragment into it as the engine will, and adds to the fragment the object for the result.
 *
 * <p>Nothing is locked, and no update is made conditional. If another write comes between, the object
 * may be for the wrong text; {@link StaleMeanings} sees that, and {@link Repair} follows.
 */
final class Updates {
    private static final long UNKNOWN = -1;

    private final StoredDocuments documents;
    private final Coverage coverage;
    private final Dispatcher dispatcher;
    /** Those that may change the text, each with the version that it gets if no other write comes between. */
    private final Map<DocWriteRequest<?>, Long> expected = new IdentityHashMap<>();

    Updates(StoredDocuments documents, Coverage coverage, Dispatcher dispatcher) {
        this.documents = documents;
        this.coverage = coverage;
        this.dispatcher = dispatcher;
    }

    /** @param requests of any kind, in their order, since an earlier one decides what a later update finds */
    CompletableFuture<Void> annotate(List<DocWriteRequest<?>> requests) {
        Map<Address, List<DocWriteRequest<?>>> histories = new LinkedHashMap<>();
        for (DocWriteRequest<?> request : requests) {
            if (request instanceof UpdateRequest update && (update.script() != null || reachesText(update.doc()))) {
                expected.put(update, UNKNOWN);
                if (update.script() == null) {
                    histories.putIfAbsent(Address.of(update), new ArrayList<>());
                }
            }
        }
        for (DocWriteRequest<?> request : histories.isEmpty() ? List.<DocWriteRequest<?>>of() : requests) {
            histories.getOrDefault(Address.of(request), new ArrayList<>()).add(request);
        }
        List<String> paths = Stream.concat(coverage.fields().paths().stream(), Stream.of(Protocol.FIELD)).toList();
        return documents.read(List.copyOf(histories.keySet()), paths, found -> {
            List<Job> jobs = new ArrayList<>();
            found.forEach((address, stored) -> {
                try {
                    foresee(histories.get(address), stored, jobs);
                } catch (RuntimeException malformed) {
                    // The engine refuses it in its own words.
                }
            });
            return dispatcher.annotate(jobs, coverage.paused());
        });
    }

    /** Whether the update may have made another text than the one that was annotated for it. */
    boolean isInDoubt(DocWriteRequest<?> request, DocWriteResponse response) {
        return expected.containsKey(request) && expected.get(request) != response.getVersion();
    }

    /** Also takes out what a client sends back of ours, which may be for an earlier text. */
    private boolean reachesText(IndexRequest fragment) {
        try {
            Source source = Source.of(fragment);
            if (OwnObject.isForeign(source.carried())) {
                return false;
            }
            source.store(Map.of(), fragment);
            return source.names().stream().anyMatch(coverage.fields()::liesIn);
        } catch (RuntimeException malformed) {
            return false;
        }
    }

    private void foresee(List<DocWriteRequest<?>> history, Reply stored, List<Job> jobs) {
        boolean exists = stored.failure() == null;
        if (!exists && stored.status() != StoredDocuments.NOT_FOUND) {
            return;
        }
        TextFields fields = coverage.fields();
        Map<String, Object> state = exists ? stored.source().part(fields) : null;
        for (DocWriteRequest<?> request : history) {
            if (!(request instanceof UpdateRequest update)) {
                state = request instanceof IndexRequest write ? Source.of(write).part(fields) : null;
            } else if (update.script() != null) {
                return;
            } else if (state == null && !update.docAsUpsert()) {
                state = update.upsertRequest() == null ? null : Source.of(update.upsertRequest()).part(fields);
            } else {
                state = state == null ? new HashMap<>() : state;
                merge(update.doc(), state, jobs);
            }
        }
        expected.replace(history.get(0), exists ? stored.response().getVersion() + 1 : 1);
    }

    private void merge(IndexRequest fragment, Map<String, Object> state, List<Job> jobs) {
        Document before = coverage.fields().read(state);
        Source source = Source.of(fragment);
        XContentHelper.update(state, source.part(coverage.fields()), false);
        Document after = coverage.fields().read(state);
        Object carried = state.get(Protocol.FIELD);
        // With the text as it was, the fragment stays as it is, and so does the engine's finding that it is a noop.
        if (!after.equals(before) && !OwnObject.isForeign(carried)) {
            jobs.add(new Job(after, carried, object -> source.store(replacing(carried, object), fragment)));
        }
    }

    /** A merge removes no key, so those that only an earlier release wrote are emptied, and null stands for no object. */
    private static Map<String, Object> replacing(Object carried, Object object) {
        if (!(carried instanceof Map<?, ?> old)) {
            return OwnObject.asMembers(object);
        }
        if (!(object instanceof Map<?, ?> fresh)) {
            return Collections.singletonMap(Protocol.FIELD, null);
        }
        Map<Object, Object> whole = new LinkedHashMap<>(fresh);
        old.keySet().stream().filter(key -> !fresh.containsKey(key)).forEach(key -> whole.put(key, List.of()));
        return OwnObject.asMembers(whole);
    }
}

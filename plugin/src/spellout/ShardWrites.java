package spellout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.DocWriteResponse.Result;
import org.elasticsearch.action.bulk.BulkItemRequest;
import org.elasticsearch.action.bulk.BulkShardResponse;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.update.UpdateRequest;
import spellout.StoredDocuments.Address;

/** One shard's part of a bulk for an index that is set up, after the user's pipelines and before it leaves for the primary. */
final class ShardWrites {
    private final StoredDocuments documents;
    private final Coverage coverage;
    private final Dispatcher dispatcher;
    private final Updates updates;
    private final Map<Integer, DocWriteRequest<?>> byItem = new HashMap<>();
    private final List<DocWriteRequest<?>> requests = new ArrayList<>();
    private boolean isPutOff;

    /** @param items without rewrites, and without those that security has refused */
    ShardWrites(List<BulkItemRequest> items, StoredDocuments documents, Coverage coverage, Dispatcher dispatcher) {
        this.documents = documents;
        this.coverage = coverage;
        this.dispatcher = dispatcher;
        updates = new Updates(documents, coverage, dispatcher);
        for (BulkItemRequest item : items) {
            byItem.put(item.id(), item.request());
            requests.add(item.request());
        }
    }

    /** @param isFromUpdate whether the bulk is the write that a single `_update` ends in */
    CompletableFuture<Void> annotate(boolean isFromUpdate) {
        List<Job> jobs = new ArrayList<>();
        for (DocWriteRequest<?> request : requests) {
            IndexRequest write = request instanceof UpdateRequest update ? update.upsertRequest() : request instanceof IndexRequest whole ? whole : null;
            Job job = write == null ? null : jobFor(write, coverage.fields());
            if (job == null) {
                continue;
            }
            // The engine has read the document already, and each moment until it writes invites a conflict.
            boolean isUrgent = isFromUpdate && KeepVersion.isConditional(write) && !job.document.isEmpty();
            boolean isPending = OwnObject.isPending(job.carried);
            if (isUrgent && (isPending || OwnObject.describes(job.carried, job.document))) {
                isPutOff = isPending && !coverage.paused();
            } else {
                jobs.add(job);
            }
        }
        return jobs.isEmpty()
            ? updates.annotate(requests)
            : dispatcher.annotate(jobs, coverage.paused()).thenComposeAsync(nothing -> updates.annotate(requests), documents.writer());
    }

    /** The documents that may have been stored without their meanings. */
    List<Address> inDoubt(BulkShardResponse response) {
        return Arrays.stream(response.getResponses())
            .filter(item -> !item.isFailed() && List.of(Result.CREATED, Result.UPDATED).contains(item.getResponse().getResult()))
            .filter(item -> isPutOff || updates.isInDoubt(byItem.get(item.getItemId()), item.getResponse()))
            .map(item -> Address.of(byItem.get(item.getItemId())))
            .toList();
    }

    /** For a whole document. Null if its field of our name is the user's, or it cannot be read, which the engine will say. */
    static Job jobFor(IndexRequest write, TextFields fields) {
        try {
            Source source = Source.of(write);
            Map<String, Object> part = source.part(fields);
            Object carried = part.get(Protocol.FIELD);
            Document document = fields.read(part);
            return OwnObject.isForeign(carried) ? null : new Job(document, carried, object -> {
                source.store(OwnObject.asMembers(object), write);
                StaleMeanings.checkAhead(write.source(), fields, object, document);
            });
        } catch (RuntimeException malformed) {
            return null;
        }
    }
}

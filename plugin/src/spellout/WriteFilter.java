package spellout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.bulk.BulkItemRequest;
import org.elasticsearch.action.bulk.BulkRequest;
import org.elasticsearch.action.bulk.BulkShardRequest;
import org.elasticsearch.action.bulk.BulkShardResponse;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.support.WriteRequest.RefreshPolicy;
import org.elasticsearch.action.update.UpdateRequest;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.tasks.Task;

/**
 * Sees every write twice, on the node that runs its pipelines; single writes come as bulks of one.
 * Before the pipelines it takes ours off the request, so that the engine treats the source as it would
 * without us. After them, shard by shard, it puts our object into the bytes that will be stored.
 *
 * <p>Whatever fails here, the write goes on.
 */
record WriteFilter(Host host, Dispatcher dispatcher, Repair repair) implements LastFilter {
    private static final String WRITE = "indices:data/write/";

    /** @param coverage null unless the final pipeline is ours */
    private record Destination(String finalPipeline, Coverage coverage, boolean refusesOurObject) {}

    @Override
    public <Response> void filter(
        Task task, String action, ActionRequest request, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed
    ) {
        if (request instanceof BulkShardRequest part) {
            afterPipelines(part, listener, proceed);
        } else if (request instanceof UpdateRequest update) {
            beforeUpdate(update, listener, proceed);
        } else if (request instanceof BulkRequest bulk && action.equals(WRITE + "bulk")) {
            beforePipelines(bulk);
            WaitingProcessor.startBulk(host, listener, proceed);
        } else if (action.startsWith(WRITE) && action.contains("reindex")) {
            Purpose.REINDEX.serve(host, listener, proceed);
        } else if (action.startsWith(WRITE) && action.contains("byquery")) {
            Purpose.BY_QUERY.serve(host, listener, proceed);
        } else {
            proceed.accept(listener);
        }
    }

    private void beforePipelines(BulkRequest bulk) {
        // Any other node forwards a bulk that has a pipeline to an ingest node, whose filter then sees it.
        boolean runsPipelines = host.engine().ingestService.getClusterService().localNode().isIngestNode();
        boolean isCopy = Purpose.REINDEX.isServed(host);
        boolean isFromUpdate = Purpose.UPDATE.isServed(host);
        Map<String, Destination> destinations = new HashMap<>();
        for (DocWriteRequest<?> item : bulk.requests()) {
            IndexRequest write = piped(item);
            if (write == null || runsPipelines && write == item && KeepVersion.prepare(write)) {
                continue;
            }
            Destination destination = destinations.computeIfAbsent(item.index(), name -> destination(name, isCopy));
            Coverage coverage = destination.coverage();
            if (destination.refusesOurObject()) {
                leaveObjectBehind(write);
            }
            if (coverage == null) {
                continue;
            }
            if (isFromUpdate && KeepVersion.isConditional(write)) {
                putOffIfStale(write, coverage);
            }
            if (runsPipelines && coverage.substitute() != null) {
                Engine.resolvePipelines(host, item, write);
                if (destination.finalPipeline().equals(write.getFinalPipeline())) {
                    write.setFinalPipeline(coverage.substitute());
                }
            }
        }
    }

    /** The engine reads, merges and writes a single update in steps, between which we must not wait for the annotator. */
    private <Response> void beforeUpdate(UpdateRequest update, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed) {
        IndexMetadata index = update.index() == null ? null : Engine.writeIndex(host.state(), update.index());
        Coverage coverage = host.coverage(index);
        if (coverage == null) {
            proceed.accept(listener);
            return;
        }
        StoredDocuments documents = new StoredDocuments(host, index.getIndex().getName());
        Updates updates = new Updates(documents, coverage, dispatcher);
        prepare(documents.writer(), documents, () -> updates.annotate(List.of(update)), () -> Purpose.UPDATE.serve(host, listener, proceed));
    }

    private <Response> void afterPipelines(BulkShardRequest part, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed) {
        String index = part.shardId().getIndexName();
        Coverage coverage = host.coverage(Engine.index(host.state(), index));
        KeepVersion rewrites = new KeepVersion();
        List<BulkItemRequest> items = new ArrayList<>();
        for (BulkItemRequest item : part.items()) {
            boolean isSettled = Engine.isRefused(item) || item.request() instanceof IndexRequest write && rewrites.claim(write);
            if (coverage != null && !isSettled) {
                items.add(item);
            }
        }
        if (items.isEmpty() && rewrites.isEmpty()) {
            proceed.accept(listener);
            return;
        }
        StoredDocuments documents = new StoredDocuments(host, index);
        ShardWrites writes = new ShardWrites(items, documents, coverage, dispatcher);
        boolean isFromUpdate = Purpose.UPDATE.isServed(host);
        boolean refreshes = part.getRefreshPolicy() == RefreshPolicy.IMMEDIATE;
        prepare(
            // Between an update's read and its write, even a change of thread invites a conflict.
            isFromUpdate ? Runnable::run : documents.writer(),
            documents,
            () -> CompletableFuture.allOf(rewrites.grant(documents), items.isEmpty() ? completedFuture(null) : writes.annotate(isFromUpdate)),
            () -> proceed.accept(ActionListener.wrap(response -> {
                try {
                    repair.annotate(documents, writes.inDoubt((BulkShardResponse) response), refreshes);
                } catch (RuntimeException failure) {
                    FaultLog.notStored(failure);
                }
                listener.onResponse(response);
            }, listener::onFailure)));
    }

    /** @param first where to begin, since the present thread may be one of the network's */
    private void prepare(Executor first, StoredDocuments documents, Supplier<CompletableFuture<Void>> preparation, Runnable proceed) {
        CompletableFuture<Void> prepared = completedFuture(null).thenComposeAsync(nothing -> preparation.get(), first);
        prepared.whenCompleteAsync((nothing, failure) -> {
            try {
                if (failure != null) {
                    FaultLog.notStored(failure);
                }
            } finally {
                proceed.run();
            }
        }, prepared.isDone() ? first : documents.writer());
    }

    /** The part of a request that the engine gives to pipelines, or null. */
    private static IndexRequest piped(DocWriteRequest<?> item) {
        if (item instanceof UpdateRequest update) {
            return update.docAsUpsert() ? update.doc() : update.upsertRequest();
        }
        return item instanceof IndexRequest write ? write : null;
    }

    /** Asked with a request of our own, so that writes to other indices stay untouched. */
    private Destination destination(String name, boolean isCopy) {
        IndexRequest probe = new IndexRequest(name);
        try {
            Engine.resolvePipelines(host, probe, probe);
        } catch (RuntimeException invalidName) {
            return new Destination(null, null, false);
        }
        Coverage coverage = host.coverage(probe.getFinalPipeline());
        // An index that is set up with `--no-plugin` has a record, and no pipeline of ours.
        boolean refuses = isCopy && coverage == null && Mappings.of(Engine.writeIndex(host.state(), name)).record().isEmpty();
        return new Destination(probe.getFinalPipeline(), coverage, refuses);
    }

    private static void leaveObjectBehind(IndexRequest copy) {
        try {
            Source source = Source.of(copy);
            if (OwnObject.hasOwnStatus(source.carried())) {
                source.store(Map.of(), copy);
            }
        } catch (RuntimeException malformed) {
            // The engine refuses it in its own words.
        }
    }

    /** A script or a race has changed the text. What only the user's pipeline changes, after this, is still annotated at once. */
    private static void putOffIfStale(IndexRequest write, Coverage coverage) {
        Job job = ShardWrites.jobFor(write, coverage.fields());
        if (job != null && job.carried != null) {
            job.finishUnaided(null);
        }
    }
}

package spellout;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opensearch.action.ActionRequest;
import org.opensearch.action.DocWriteRequest;
import org.opensearch.action.bulk.BulkRequest;
import org.opensearch.action.bulk.BulkShardRequest;
import org.opensearch.action.bulk.BulkShardResponse;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.action.support.ActionFilter;
import org.opensearch.action.support.ActionFilterChain;
import org.opensearch.action.update.UpdateRequest;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.action.ActionResponse;
import org.opensearch.ingest.IngestDocument.Metadata;
import org.opensearch.ingest.IngestService;
import org.opensearch.ingest.Pipeline;
import org.opensearch.ingest.Processor;
import org.opensearch.tasks.Task;

/** Shows every write to the WriteFilter, before the pipelines and after. Single writes come as bulks of one. */
record SpelloutFilter(Processor.Parameters engine, WriteFilter writes, ShardFilter shards) implements ActionFilter {
    /** Under this name, a pipeline's thread context holds the listener of the bulk that it works for. */
    static final String BULK_LISTENER = "spellout.bulk_listener";

    private static final Set<String> METADATA = Stream.of(Metadata.values()).map(Metadata::getFieldName).collect(Collectors.toSet());

    /** After the security plugin's. */
    @Override
    public int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
        Task task, String action, Request request, ActionListener<Response> listener, ActionFilterChain<Request, Response> chain
    ) {
        if (request instanceof BulkShardRequest part) {
            chain.proceed(task, action, request, (ActionListener<Response>) shards.apply(part, (ActionListener<BulkShardResponse>) listener));
        } else if (request instanceof BulkRequest bulk && runsPipelines()) {
            Runnable answered = writes.beforePipelines(piped(bulk), write -> misread(((IndexWrite) write).request()));
            ActionListener<Response> once = ActionListener.notifyOnce(ActionListener.runBefore(listener, answered::run));
            try (var outer = engine.threadContext.newStoredContext(true, List.of(BULK_LISTENER))) {
                engine.threadContext.putTransient(BULK_LISTENER, once);
                chain.proceed(task, action, request, once);
            }
        } else {
            chain.proceed(task, action, request, listener);
        }
    }

    /** Once any processor runs, OpenSearch takes a source's `_routing` or `_if_seq_no` for the request's. */
    private Set<String> misread(IndexRequest request) {
        IngestService ingest = engine.ingestService;
        ingest.resolvePipelines(request, request, ingest.getClusterService().state().metadata());
        Pipeline last = ingest.getPipeline(request.getFinalPipeline());
        boolean isOursAlone = last != null
            && request.getPipeline().equals(IngestService.NOOP_PIPELINE_NAME)
            && last.getProcessors().size() == 1
            && last.getProcessors().get(0) instanceof SpelloutProcessor;
        return isOursAlone ? METADATA : Set.of();
    }

    /** Any other node forwards a bulk that has a pipeline to an ingest node, whose filter then sees it. */
    private boolean runsPipelines() {
        return engine.ingestService.getClusterService().localNode().isIngestNode();
    }

    private static List<Write> piped(BulkRequest bulk) {
        List<Write> piped = new ArrayList<>();
        for (DocWriteRequest<?> item : bulk.requests()) {
            if (item instanceof IndexRequest write) {
                piped.add(new IndexWrite(write));
            } else if (item instanceof UpdateRequest update && new BulkUpdate(update).upsert() != null) {
                piped.add(new BulkUpdate(update).upsert());
            }
        }
        return piped;
    }
}

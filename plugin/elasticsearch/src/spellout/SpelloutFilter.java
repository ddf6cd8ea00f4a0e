package spellout;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.ActionResponse;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.bulk.BulkRequest;
import org.elasticsearch.action.bulk.BulkShardRequest;
import org.elasticsearch.action.bulk.BulkShardResponse;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.support.ActionFilter;
import org.elasticsearch.action.support.ActionFilterChain;
import org.elasticsearch.action.update.UpdateRequest;
import org.elasticsearch.ingest.Processor;
import org.elasticsearch.tasks.Task;

/** Shows every write to the WriteFilter, before the pipelines and after. Single writes come as bulks of one. */
record SpelloutFilter(Processor.Parameters engine, WriteFilter writes, ShardFilter shards) implements ActionFilter {
    /** After the engine's own filters, which check rights and add embeddings. */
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
            listener = (ActionListener<Response>) shards.apply(part, (ActionListener<BulkShardResponse>) listener);
        } else if (request instanceof BulkRequest bulk && runsPipelines()) {
            listener = ActionListener.runBefore(listener, writes.beforePipelines(piped(bulk), write -> Set.of())::run);
        }
        chain.proceed(task, action, request, listener);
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

package spellout;

import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.ActionResponse;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.bulk.BulkRequest;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.support.ActionFilter;
import org.elasticsearch.action.support.ActionFilterChain;
import org.elasticsearch.ingest.Processor;
import org.elasticsearch.tasks.Task;

/** Sees every write before the pipelines do. Single writes come as bulks of one. */
record SpelloutFilter(Processor.Parameters engine) implements ActionFilter {
    @Override
    public int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
        Task task, String action, Request request, ActionListener<Response> listener, ActionFilterChain<Request, Response> chain
    ) {
        // Another node forwards whatever names a pipeline to an ingest node, whose filter then sees it.
        if (request instanceof BulkRequest bulk && engine.ingestService.getClusterService().localNode().isIngestNode()) {
            for (DocWriteRequest<?> item : bulk.requests()) {
                if (item instanceof IndexRequest index) {
                    KeepVersion.grant(new IndexWrite(index));
                }
            }
        }
        chain.proceed(task, action, request, listener);
    }
}

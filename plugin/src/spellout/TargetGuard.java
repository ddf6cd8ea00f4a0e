package spellout;

import java.util.List;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.ActionResponse;
import org.elasticsearch.action.admin.indices.template.put.PutIndexTemplateRequest;
import org.elasticsearch.action.ingest.PutPipelineRequest;
import org.elasticsearch.action.support.ActionFilter;
import org.elasticsearch.action.support.ActionFilterChain;
import org.elasticsearch.indices.InvalidIndexTemplateException;
import org.elasticsearch.tasks.Task;

/**
 * A target's record gives new indices a pipeline, as a template would. So only those who may store templates may
 * store one. Either engine's security tells that by how it refuses a template with a name that none may have.
 */
record TargetGuard(Host host) implements ActionFilter {
    /** After security's. */
    @Override
    public int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
        Task task, String action, Request request, ActionListener<Response> listener, ActionFilterChain<Request, Response> chain
    ) {
        if (!(request instanceof PutPipelineRequest put && put.getId().startsWith(Target.PREFIX))) {
            chain.proceed(task, action, request, listener);
            return;
        }
        var asCaller = host.callersContext();
        Runnable proceed = () -> asCaller.execute(() -> chain.proceed(task, action, request, listener));
        var invalid = new PutIndexTemplateRequest("_SPELLOUT").patterns(List.of("_spellout"));
        host.engine().client.admin().indices().putTemplate(invalid, ActionListener.wrap(stored -> proceed.run(), failure -> {
            if (ExceptionsHelper.unwrapCause(failure) instanceof InvalidIndexTemplateException) {
                proceed.run();
            } else {
                asCaller.execute(() -> listener.onFailure(failure));
            }
        }));
    }
}

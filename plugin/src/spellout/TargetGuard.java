package spellout;

import java.util.List;
import java.util.function.Consumer;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.admin.indices.template.put.PutIndexTemplateRequest;
import org.elasticsearch.action.ingest.PutPipelineRequest;
import org.elasticsearch.indices.InvalidIndexTemplateException;
import org.elasticsearch.tasks.Task;

/**
 * A target's record gives new indices a pipeline, as a template would. So only those who may store templates may
 * store one. Either engine's security tells that by how it refuses a template with a name that none may have.
 */
record TargetGuard(Host host) implements LastFilter {
    @Override
    public <Response> void filter(
        Task task, String action, ActionRequest request, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed
    ) {
        if (!(request instanceof PutPipelineRequest put && put.getId().startsWith(Target.PREFIX))) {
            proceed.accept(listener);
            return;
        }
        var asCaller = host.callersContext();
        Runnable allow = () -> asCaller.execute(() -> proceed.accept(listener));
        var invalid = new PutIndexTemplateRequest("_SPELLOUT").patterns(List.of("_spellout"));
        host.engine().client.admin().indices().putTemplate(invalid, ActionListener.wrap(stored -> allow.run(), failure -> {
            if (ExceptionsHelper.unwrapCause(failure) instanceof InvalidIndexTemplateException) {
                allow.run();
            } else {
                asCaller.execute(() -> listener.onFailure(failure));
            }
        }));
    }
}

package spellout;

import java.util.function.Consumer;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.ActionResponse;
import org.elasticsearch.action.support.ActionFilter;
import org.elasticsearch.action.support.ActionFilterChain;
import org.elasticsearch.tasks.Task;

/** Runs after the engine's own filters, which check rights and add embeddings. So a request that is denied never arrives. */
interface LastFilter extends ActionFilter {
    /** @param proceed hands the request on to the engine, with the listener that is to get its answer */
    <Response> void filter(Task task, String action, ActionRequest request, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed);

    @Override
    default int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    default <Request extends ActionRequest, Response extends ActionResponse> void apply(
        Task task, String action, Request request, ActionListener<Response> listener, ActionFilterChain<Request, Response> chain
    ) {
        filter(task, action, request, listener, next -> chain.proceed(task, action, request, next));
    }
}

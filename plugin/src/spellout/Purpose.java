package spellout;

import java.util.function.Consumer;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.support.ContextPreservingActionListener;
import org.elasticsearch.common.util.concurrent.ThreadContext;

/** What a client asked for. It goes as a header with every request that the engine makes for that, to any node. */
enum Purpose {
    SEARCH, UPDATE, BY_QUERY, REINDEX;

    /** No client can send it. OpenSearch's security drops other plugins' headers on the way, unless they begin so. */
    private static final String HEADER = "_opendistro_security_trace_spellout";

    static boolean isSet(Host host) {
        return host.engine().threadContext.getHeader(HEADER) != null;
    }

    boolean isServed(Host host) {
        return name().equals(host.engine().threadContext.getHeader(HEADER));
    }

    /** The outermost counts. The listener gets its own headers back, or the later searches of a _msearch would have ours. */
    <Response> void serve(Host host, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed) {
        if (isSet(host)) {
            proceed.accept(listener);
            return;
        }
        ThreadContext context = host.engine().threadContext;
        ActionListener<Response> outside = ContextPreservingActionListener.wrapPreservingContext(listener, context);
        host.callersContext().execute(() -> {
            context.putHeader(HEADER, name());
            proceed.accept(outside);
        });
    }
}

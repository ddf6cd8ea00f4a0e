package spellout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.ActionResponse;
import org.elasticsearch.action.search.SearchRequest;
import org.elasticsearch.action.search.SearchResponse;
import org.elasticsearch.action.support.ActionFilter;
import org.elasticsearch.action.support.ActionFilterChain;
import org.elasticsearch.action.support.ContextPreservingActionListener;
import org.elasticsearch.common.util.concurrent.ThreadContext;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.rest.RestStatus;
import org.elasticsearch.search.builder.SearchSourceBuilder;
import org.elasticsearch.search.fetch.subphase.highlight.HighlightBuilder;
import org.elasticsearch.search.sort.FieldSortBuilder;
import org.elasticsearch.tasks.CancellableTask;
import org.elasticsearch.tasks.Task;
import spellout.Targets.Target;

/** Decides what may happen to each search, on the node that receives it: it is widened and narrowed, only narrowed, or left alone. */
record SearchFilter(Host host, Services services, TableCopy copy) implements ActionFilter {
    private static final Logger LOGGER = LogManager.getLogger("spellout");

    /** A header for all that is done on behalf of a request, with that request's kind. No client can send it. */
    private static final String WITHIN = "_spellout_within";
    private static final String SEARCH = "search";
    private static final String WRITE = "write";

    private static final Pattern WRITE_BY_QUERY = Pattern.compile("indices:data/write/.*(byquery|reindex).*");
    /** OpenSearch's security plugin sets such a header once it has merged a role's rule into the query. */
    private static final Pattern RULE_IS_MERGED = Pattern.compile("(?i).*_security_.*dls.*(done|applied)");
    private static final Pattern TOO_MANY_CLAUSES = Pattern.compile("(?i)many.{0,8}clauses");

    /** After security's, so that a search that is denied never arrives. */
    @Override
    public int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
        Task task, String action, Request request, ActionListener<Response> listener, ActionFilterChain<Request, Response> chain
    ) {
        if (request instanceof SearchRequest search && action.equals("indices:data/read/search") && search.source() != null) {
            search(task, search, (ActionListener<SearchResponse>) listener,
                next -> chain.proceed(task, action, request, (ActionListener<Response>) next));
        } else if (WRITE_BY_QUERY.matcher(action).matches()) {
            within(WRITE, listener, next -> chain.proceed(task, action, request, next));
        } else {
            chain.proceed(task, action, request, listener);
        }
    }

    private void search(Task task, SearchRequest request, ActionListener<SearchResponse> listener, Consumer<ActionListener<SearchResponse>> proceed) {
        String outer = context().getHeader(WITHIN);
        boolean isForWrite = WRITE.equals(outer) || isForRemoteReindex(request);
        if (!isForWrite && !copy.isWanted()) {
            proceed.accept(listener);
            return;
        }
        SearchSourceBuilder source = request.source();
        Targets targets = new Targets(request, host, services);
        Queries queries = new Queries(services);
        SearchTable table = copy.table();
        List<Runnable> undo = new ArrayList<>();
        if (table != null && outer == null && !isForWrite && !optsOut(source) && !hasSecurityRule()) {
            change(source, query -> Widening.of(query, table, targets, queries), undo);
        }
        Predicate<Target> narrowed = isForWrite ? target -> target.mapping().hasOurs() : Target::isExpanded;
        Narrowing narrowing = new Narrowing(targets, narrowed, services.fieldsDefinedBy(source), queries);
        boolean isWidened = !undo.isEmpty();
        change(source, narrowing::of, undo);
        if (source.postFilter() != null) {
            source.postFilter(orAsItCame(narrowing::of).apply(source.postFilter()));
        }
        if (!isWidened && Arrays.stream(request.indices()).anyMatch(Targets::isRemote)) {
            // The other cluster may have a table of its own.
            proceed.accept(listener);
            return;
        }
        // Collapsing, retrievers and lookups search again, with what is widened already or must not be.
        within(SEARCH, listener, answer -> proceed.accept(isWidened ? fallingBack(task, request, undo, answer) : answer));
    }

    /**
     * Only a shard knows how many terms an analyser, a wildcard or fuzziness makes. If the widened search
     * fails, the caller gets the answer to the one that was sent, or that one's error.
     */
    private ActionListener<SearchResponse> fallingBack(Task task, SearchRequest request, List<Runnable> undo, ActionListener<SearchResponse> listener) {
        SearchSourceBuilder source = request.source();
        var callersContext = host.callersContext();
        Runnable again = () -> callersContext.execute(() -> {
            undo.forEach(Runnable::run);
            host.engine().client.search(request.source(source), listener);
        });
        return new ActionListener<>() {
            @Override
            public void onResponse(SearchResponse response) {
                if (Arrays.stream(response.getShardFailures()).anyMatch(shard -> TOO_MANY_CLAUSES.matcher(shard.reason()).find())) {
                    again.run();
                } else {
                    listener.onResponse(response);
                }
            }

            @Override
            public void onFailure(Exception failure) {
                RestStatus status = ExceptionsHelper.status(failure);
                boolean isCancelled = task instanceof CancellableTask cancellable && cancellable.isCancelled();
                if (!isCancelled && (status == RestStatus.BAD_REQUEST || status == RestStatus.INTERNAL_SERVER_ERROR)) {
                    again.run();
                } else {
                    listener.onFailure(failure);
                }
            }
        };
    }

    /** In place, since OpenSearch's copy of a source lacks its search pipeline. The last change comes first in `undo`. */
    private void change(SearchSourceBuilder source, UnaryOperator<QueryBuilder> change, List<Runnable> undo) {
        UnaryOperator<QueryBuilder> safely = orAsItCame(change);
        set(source.query(), safely, source::query, undo);
        HighlightBuilder highlighter = source.highlighter();
        if (highlighter != null) {
            set(highlighter.highlightQuery(), safely, highlighter::highlightQuery, undo);
            highlighter.fields().forEach(field -> set(field.highlightQuery(), safely, field::highlightQuery, undo));
        }
        services.changeRetriever(source, safely, undo);
    }

    static <T> void set(T old, UnaryOperator<T> change, Consumer<T> setter, List<Runnable> undo) {
        T changed = old == null ? null : change.apply(old);
        if (changed != old) {
            setter.accept(changed);
            undo.add(0, () -> setter.accept(old));
        }
    }

    /** The usual cause is the caller's, such as a missing index, and the engine will report it. */
    static <T> UnaryOperator<T> orAsItCame(UnaryOperator<T> change) {
        return query -> {
            try {
                return change.apply(query);
            } catch (RuntimeException | StackOverflowError e) {
                LOGGER.debug("A query goes on as it came.", e);
                return query;
            }
        };
    }

    /** The listener gets its own headers back, or the later searches of a _msearch would have ours. */
    private <Response> void within(String kind, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed) {
        if (context().getHeader(WITHIN) != null) {
            proceed.accept(listener);
            return;
        }
        ActionListener<Response> outside = ContextPreservingActionListener.wrapPreservingContext(listener, context());
        host.callersContext().execute(() -> {
            context().putHeader(WITHIN, kind);
            proceed.accept(outside);
        });
    }

    /** Another cluster's reindex asks over HTTP like any client, but for every hit in the index's order, and no fewer. */
    private static boolean isForRemoteReindex(SearchRequest request) {
        SearchSourceBuilder source = request.source();
        return Boolean.FALSE.equals(request.allowPartialSearchResults())
            && (request.scroll() != null || source.pointInTimeBuilder() != null)
            && source.sorts() != null
            && source.sorts().stream().allMatch(sort -> sort instanceof FieldSortBuilder by && by.getFieldName().matches("(_shard)?_doc"));
    }

    private static boolean optsOut(SearchSourceBuilder source) {
        return source.stats() != null && source.stats().contains(Widening.OPT_OUT);
    }

    private boolean hasSecurityRule() {
        return context().getHeaders().keySet().stream().anyMatch(RULE_IS_MERGED.asMatchPredicate());
    }

    private ThreadContext context() {
        return host.engine().threadContext;
    }
}

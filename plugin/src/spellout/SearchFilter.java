package spellout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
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
import org.elasticsearch.search.rescore.QueryRescorerBuilder;
import org.elasticsearch.search.sort.FieldSortBuilder;
import org.elasticsearch.tasks.CancellableTask;
import org.elasticsearch.tasks.Task;
import spellout.SearchedIndices.Searched;

/** Decides what may happen to each search, on the node that receives it: it is widened and narrowed, only narrowed, or left alone. */
record SearchFilter(Host host, Services services, TableCopy copy) implements ActionFilter {
    private static final Logger LOGGER = LogManager.getLogger("spellout");

    /**
     * A header for all that is done on behalf of a request, with that request's kind. No client can send it.
     * OpenSearch's security drops other plugins' headers before a collapsed search's second part, unless they begin so.
     */
    private static final String WITHIN = "_opendistro_security_trace_spellout";
    private static final String SEARCH = "search";
    private static final String WRITE = "write";

    private static final Pattern WRITE_BY_QUERY = Pattern.compile("indices:data/write/.*(byquery|reindex).*");
    /** OpenSearch's security plugin sets such a header once it has merged a role's rule into the query. */
    private static final Pattern RULE_IS_MERGED = Pattern.compile("(?i).*_security_.*dls.*(done|applied)");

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
        boolean mayWiden = outer == null && !isForWrite && !optsOut(request.source()) && !hasSecurityRule();
        SearchSourceBuilder asItCame = change(request, mayWiden ? copy.table() : null, isForWrite ? each -> each.mapping().hasOurs() : Searched::isExpanded);
        if (asItCame == null && mayWiden && Arrays.stream(request.indices()).anyMatch(SearchedIndices::isRemote)) {
            // The other cluster may have a table of its own.
            proceed.accept(listener);
            return;
        }
        // Collapsing, retrievers and lookups search again, with what is widened already or must not be.
        within(SEARCH, listener, answer -> proceed.accept(asItCame == null ? answer : fallingBack(task, request, asItCame, answer)));
    }

    /**
     * In place, and wholly or not at all. If it widens anything, it returns a copy of the source as it was; otherwise null.
     *
     * @param table null to only narrow
     */
    private SearchSourceBuilder change(SearchRequest request, SearchTable table, Predicate<Searched> isNarrowed) {
        SearchSourceBuilder source = request.source();
        SearchedIndices indices = new SearchedIndices(request, host, services);
        Queries queries = new Queries(services);
        Queries.Changes widened = new Queries.Changes();
        try {
            Narrowing narrowing = new Narrowing(indices, isNarrowed, services.fieldsDefinedBy(source), queries);
            UnaryOperator<QueryBuilder> widen = widened.noting(query -> table == null ? query : Widening.of(query, table, indices, queries));
            List<Runnable> edits = edits(source, query -> narrowing.of(widen.apply(query)), narrowing::of);
            SearchSourceBuilder asItCame = widened.any ? services.copy(source, queries) : null;
            edits.forEach(Runnable::run);
            return asItCame;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            // The usual cause is the caller's, such as a missing index, and the engine will report it.
            LOGGER.debug("A search goes on as it came.", e);
            return null;
        }
    }

    /** `finding` changes the queries that find and highlight, and `others` those that only filter or rescore. */
    private List<Runnable> edits(SearchSourceBuilder source, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others) {
        List<Runnable> edits = new ArrayList<>();
        services.editQuery(source, finding, others, edits);
        edit(source.postFilter(), others, source::postFilter, edits);
        HighlightBuilder highlighter = source.highlighter();
        if (highlighter != null) {
            edit(highlighter.highlightQuery(), finding, highlighter::highlightQuery, edits);
            highlighter.fields().forEach(field -> edit(field.highlightQuery(), finding, field::highlightQuery, edits));
        }
        for (Object rescorer : source.rescores() == null ? List.of() : source.rescores()) {
            if (rescorer instanceof QueryRescorerBuilder old) {
                edit(old.getRescoreQuery(), others, query -> source.rescores().replaceAll(each -> each == old ? with(old, query) : each), edits);
            }
        }
        return edits;
    }

    static <T> void edit(T old, UnaryOperator<T> change, Consumer<T> setter, List<Runnable> edits) {
        T changed = old == null ? null : change.apply(old);
        if (changed != old) {
            edits.add(() -> setter.accept(changed));
        }
    }

    private static QueryRescorerBuilder with(QueryRescorerBuilder old, QueryBuilder query) {
        QueryRescorerBuilder same = new QueryRescorerBuilder(query).setScoreMode(old.getScoreMode());
        Optional.ofNullable(old.windowSize()).ifPresent(same::windowSize);
        return same.setQueryWeight(old.getQueryWeight()).setRescoreQueryWeight(old.getRescoreQueryWeight());
    }

    /**
     * Only a shard knows how many terms an analyser makes, or whether a field can hold a phrase. If the widened
     * search fails on any shard, the caller gets the answer to the one that was sent, or that one's error.
     */
    private ActionListener<SearchResponse> fallingBack(Task task, SearchRequest request, SearchSourceBuilder asItCame, ActionListener<SearchResponse> listener) {
        var callersContext = host.callersContext();
        Runnable again = () -> callersContext.execute(() -> host.engine().client.search(request.source(asItCame), listener));
        Predicate<RestStatus> mayBeOurFault = status -> (status == RestStatus.BAD_REQUEST || status == RestStatus.INTERNAL_SERVER_ERROR)
            && !(task instanceof CancellableTask cancellable && cancellable.isCancelled());
        return new ActionListener<>() {
            @Override
            public void onResponse(SearchResponse response) {
                if (Arrays.stream(response.getShardFailures()).anyMatch(shard -> mayBeOurFault.test(shard.status()))) {
                    again.run();
                } else {
                    listener.onResponse(response);
                }
            }

            @Override
            public void onFailure(Exception failure) {
                if (mayBeOurFault.test(ExceptionsHelper.status(failure))) {
                    again.run();
                } else {
                    listener.onFailure(failure);
                }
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

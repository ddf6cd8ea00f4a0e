package spellout;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.ActionRequest;
import org.elasticsearch.action.search.SearchRequest;
import org.elasticsearch.action.search.SearchResponse;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.rest.RestStatus;
import org.elasticsearch.search.builder.SearchSourceBuilder;
import org.elasticsearch.search.sort.FieldSortBuilder;
import org.elasticsearch.tasks.CancellableTask;
import org.elasticsearch.tasks.Task;
import spellout.SearchedIndices.Searched;

/** Decides what may happen to each search, on the node that receives it: it is widened and narrowed, only narrowed, or left alone. */
record SearchFilter(Host host, Services services, TableCopy copy) implements LastFilter {
    /** OpenSearch's security plugin sets such a header once it has merged a role's rule into the query. */
    private static final Pattern RULE_IS_MERGED = Pattern.compile("(?i).*_security_.*dls.*(done|applied)");

    @Override
    @SuppressWarnings("unchecked")
    public <Response> void filter(
        Task task, String action, ActionRequest request, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed
    ) {
        if (request instanceof SearchRequest search && action.equals("indices:data/read/search") && search.source() != null) {
            search(task, search, (ActionListener<SearchResponse>) listener, next -> proceed.accept((ActionListener<Response>) next));
        } else {
            proceed.accept(listener);
        }
    }

    private void search(Task task, SearchRequest request, ActionListener<SearchResponse> listener, Consumer<ActionListener<SearchResponse>> proceed) {
        boolean isForWrite = Purpose.BY_QUERY.isServed(host) || Purpose.REINDEX.isServed(host) || isForRemoteReindex(request);
        if (!isForWrite && !copy.isWanted()) {
            proceed.accept(listener);
            return;
        }
        boolean mayWiden = !Purpose.isSet(host) && !isForWrite && !optsOut(request.source()) && !hasSecurityRule();
        SearchSourceBuilder asItCame = change(request, mayWiden ? copy.table() : null, isForWrite ? each -> each.mapping().hasOurs() : Searched::isExpanded);
        if (asItCame == null && mayWiden && Arrays.stream(request.indices()).anyMatch(SearchedIndices::isRemote)) {
            // The other cluster may have a table of its own.
            proceed.accept(listener);
            return;
        }
        // Collapsing, retrievers and lookups search again, with what is widened already or must not be.
        Purpose.SEARCH.serve(host, listener, answer -> proceed.accept(asItCame == null ? answer : fallingBack(task, request, asItCame, answer)));
    }

    /**
     * Gives the request a changed source, if it needs one. Returns the source as it came if that is widened; otherwise null.
     *
     * @param table null to only narrow
     */
    private SearchSourceBuilder change(SearchRequest request, SearchTable table, Predicate<Searched> isNarrowed) {
        SearchSourceBuilder source = request.source();
        SearchedIndices indices = new SearchedIndices(request, host, services);
        AtomicBoolean isWidened = new AtomicBoolean();
        try {
            Narrowing narrowing = new Narrowing(indices, isNarrowed, services.fieldsDefinedBy(source), services);
            UnaryOperator<QueryBuilder> finding = query -> {
                QueryBuilder widened = table == null ? query : Widening.of(query, table, indices, services);
                isWidened.compareAndSet(false, widened != query);
                return narrowing.of(widened);
            };
            request.source(services.change(source, new Queries(services, finding, narrowing::of)));
            return isWidened.get() ? source : null;
        } catch (RuntimeException | StackOverflowError e) {
            // The usual cause is the caller's, such as a missing index, and the engine will report it.
            FaultLog.LOGGER.debug("A search goes on as it came.", e);
            return null;
        }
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
                    callersContext.execute(() -> clear(response.getScrollId()));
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

    /** The caller never learns of this scroll, and a node allows only so many. */
    private void clear(String scrollId) {
        if (scrollId != null) {
            host.engine().client.prepareClearScroll().addScrollId(scrollId).execute(ActionListener.wrap(cleared -> {}, expiresAnyway -> {}));
        }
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
        return host.engine().threadContext.getHeaders().keySet().stream().anyMatch(RULE_IS_MERGED.asMatchPredicate());
    }
}

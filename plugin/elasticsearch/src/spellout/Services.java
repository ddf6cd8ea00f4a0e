package spellout;

import static spellout.Target.at;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.elasticsearch.action.search.SearchContextId;
import org.elasticsearch.action.search.SearchRequest;
import org.elasticsearch.cluster.metadata.IndexNameExpressionResolver;
import org.elasticsearch.common.io.stream.NamedWriteableRegistry;
import org.elasticsearch.index.query.AbstractQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.plugins.Plugin;
import org.elasticsearch.search.builder.SearchSourceBuilder;
import org.elasticsearch.search.builder.SubSearchSourceBuilder;
import org.elasticsearch.search.fetch.subphase.highlight.HighlightBuilder;
import org.elasticsearch.search.retriever.RetrieverBuilder;
import org.elasticsearch.search.retriever.RetrieverParserContext;
import org.elasticsearch.usage.SearchUsage;
import org.elasticsearch.xcontent.NamedXContentRegistry;
import org.elasticsearch.xcontent.XContentParser;
import org.elasticsearch.xcontent.XContentParserConfiguration;

/** What the search filter needs of the node, and gets from Elasticsearch in another way than from OpenSearch. */
record Services(NamedXContentRegistry parsers, NamedWriteableRegistry writeables, IndexNameExpressionResolver resolver, Path dataFolder) {
    /** A plugin that has its `services` by the time that it is asked for its filters. */
    abstract static class Receiver extends Plugin {
        Services services;

        @Override
        public Collection<?> createComponents(PluginServices node) {
            services = new Services(
                node.xContentRegistry(), node.namedWriteableRegistry(), node.indexNameExpressionResolver(), node.nodeEnvironment().nodeDataPaths()[0]);
            return List.of();
        }
    }

    QueryBuilder parse(byte[] json) throws IOException {
        try (XContentParser parser = parser(json)) {
            return AbstractQueryBuilder.parseTopLevelQuery(parser);
        }
    }

    /** A search of a point in time names none. */
    String[] indices(SearchRequest request) {
        var point = request.pointInTimeBuilder();
        return point == null ? request.indices() : SearchContextId.decodeIndices(point.getEncodedId());
    }

    Set<String> fieldsDefinedBy(SearchSourceBuilder source) {
        return source.runtimeMappings().keySet();
    }

    /** One that no widening of the source changes. A source with a retriever cannot be cloned whole. */
    SearchSourceBuilder copy(SearchSourceBuilder source, Queries queries) throws IOException {
        HighlightBuilder highlighter = source.highlighter() == null ? null : queries.cloned(source.highlighter(), HighlightBuilder::new);
        return source.shallowCopy().retriever(source.retriever()).highlighter(highlighter).subSearches(new ArrayList<>(source.subSearches()));
    }

    /** The query is one of the sub-searches, or in a retriever, which shows it only as JSON. */
    void editQuery(SearchSourceBuilder source, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others, List<Runnable> edits) {
        for (SubSearchSourceBuilder old : source.subSearches()) {
            SearchFilter.edit(old.getQueryBuilder(), finding, query -> source.subSearches(
                new ArrayList<>(source.subSearches().stream().map(each -> each == old ? new SubSearchSourceBuilder(query) : each).toList())), edits);
        }
        SearchFilter.edit(source.retriever(), retriever -> {
            Map<String, Object> json = Queries.json(retriever);
            Queries.Changes changes = new Queries.Changes();
            changeQueries(json, changes.noting(finding), changes.noting(others));
            return changes.any ? parseRetriever(json) : retriever;
        }, source::retriever, edits);
    }

    /** Only the keys that hold retrievers are entered. A weighted retriever is wrapped in an object of its own. */
    private void changeQueries(Map<String, Object> retriever, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others) {
        retriever.forEach((kind, body) -> {
            Map<String, Object> options = kind.equals("retriever") ? retriever : at(body);
            if (options.isEmpty()) {
                return;
            }
            if (kind.equals("standard")) {
                options.computeIfPresent("query", (key, query) -> changed(query, finding));
            }
            options.computeIfPresent("filter", (key, filter) -> listed(filter).stream().map(query -> changed(query, others)).toList());
            List.of("retriever", "retrievers").forEach(key -> listed(options.get(key)).forEach(inner -> changeQueries(at(inner), finding, others)));
        });
    }

    private Object changed(Object json, UnaryOperator<QueryBuilder> change) {
        QueryBuilder query = new Queries(this).parse(at(json));
        QueryBuilder changed = change.apply(query);
        return changed == query ? json : Queries.json(changed);
    }

    private static List<?> listed(Object value) {
        return value instanceof List<?> several ? several : value == null ? List.of() : List.of(value);
    }

    private RetrieverBuilder parseRetriever(Map<String, Object> json) {
        try (XContentParser parser = parser(Format.JSON.write(json))) {
            return RetrieverBuilder.parseTopLevelRetrieverBuilder(parser, new RetrieverParserContext(new SearchUsage(), feature -> true));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private XContentParser parser(byte[] json) throws IOException {
        return Format.JSON.content().createParser(XContentParserConfiguration.EMPTY.withRegistry(parsers), json);
    }
}

package spellout;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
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

    /** By way of JSON, since retrievers do not show their queries. */
    void changeRetriever(SearchSourceBuilder source, UnaryOperator<QueryBuilder> change, List<Runnable> undo) {
        SearchFilter.set(source.retriever(), SearchFilter.orAsItCame(retriever -> {
            Map<String, Object> json = Queries.json(retriever);
            return changeQueries(json, change) ? parseRetriever(json) : retriever;
        }), source::retriever, undo);
    }

    /** Only the keys that hold retrievers are entered. Tells whether anything has changed. */
    private boolean changeQueries(Map<String, Object> retriever, UnaryOperator<QueryBuilder> change) {
        boolean hasChanged = false;
        for (Map.Entry<String, Object> member : retriever.entrySet()) {
            Map<String, Object> options = member.getKey().equals("retriever") ? retriever : Queries.object(member.getValue());
            if (member.getKey().equals("standard") && options.containsKey("query")) {
                QueryBuilder query = new Queries(this).parse(Queries.object(options.get("query")));
                QueryBuilder changed = change.apply(query);
                options.put("query", Queries.json(changed));
                hasChanged |= changed != query;
            }
            hasChanged |= changeQueries(Queries.object(options.get("retriever")), change);
            for (Object inner : options.get("retrievers") instanceof List<?> several ? several : List.of()) {
                hasChanged |= changeQueries(Queries.object(inner), change);
            }
        }
        return hasChanged;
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

package spellout;

import static spellout.Format.at;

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
import org.elasticsearch.core.CheckedFunction;
import org.elasticsearch.index.query.AbstractQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.plugins.Plugin;
import org.elasticsearch.search.builder.SearchSourceBuilder;
import org.elasticsearch.search.builder.SubSearchSourceBuilder;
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

    QueryBuilder parse(Map<String, Object> query) {
        return parse(query, AbstractQueryBuilder::parseTopLevelQuery);
    }

    /** A search of a point in time names none. */
    String[] indices(SearchRequest request) {
        var point = request.pointInTimeBuilder();
        return point == null ? request.indices() : SearchContextId.decodeIndices(point.getEncodedId());
    }

    Set<String> fieldsDefinedBy(SearchSourceBuilder source) {
        return source.runtimeMappings().keySet();
    }

    /** The same object, if nothing changes. The query is one of the sub-searches, or in a retriever, which shows it only as JSON. */
    SearchSourceBuilder change(SearchSourceBuilder source, Queries queries) {
        List<QueryBuilder> main = source.subSearches().stream().map(SubSearchSourceBuilder::getQueryBuilder).toList();
        if (source.retriever() == null) {
            return queries.changeIn(source, main);
        }
        SearchSourceBuilder rest = source.shallowCopy().retriever(null);
        SearchSourceBuilder changed = queries.changeIn(rest, main);
        Map<String, Object> json = Format.json(source.retriever());
        RetrieverBuilder retriever = changeRetriever(json, queries)
            ? parse(json, parser -> RetrieverBuilder.parseTopLevelRetrieverBuilder(parser, new RetrieverParserContext(new SearchUsage(), feature -> true)))
            : source.retriever();
        boolean isSame = changed == rest && retriever == source.retriever();
        // The engine adds the retriever's query to that list.
        return isSame ? source : changed.retriever(retriever).subSearches(new ArrayList<>(changed.subSearches()));
    }

    /** In place; false if nothing changes. A weighted retriever is wrapped in an object of its own. */
    private boolean changeRetriever(Map<String, Object> retriever, Queries queries) {
        boolean hasChanged = false;
        for (String kind : retriever.keySet()) {
            Map<String, Object> options = kind.equals("retriever") ? retriever : at(retriever, kind);
            hasChanged |= kind.equals("standard") && changeQueries(options.get("query"), queries.finding());
            hasChanged |= changeQueries(options.get("filter"), queries.others());
            for (Object inner : listed(options.getOrDefault("retriever", options.get("retrievers")))) {
                hasChanged |= changeRetriever(at(inner), queries);
            }
        }
        return hasChanged;
    }

    private boolean changeQueries(Object oneOrMore, UnaryOperator<QueryBuilder> change) {
        boolean hasChanged = false;
        for (Object json : listed(oneOrMore)) {
            QueryBuilder query = parse(at(json));
            QueryBuilder changed = change.apply(query);
            if (changed != query) {
                at(json).clear();
                at(json).putAll(Format.json(changed));
                hasChanged = true;
            }
        }
        return hasChanged;
    }

    private static List<?> listed(Object value) {
        return value instanceof List<?> several ? several : value == null ? List.of() : List.of(value);
    }

    private <T> T parse(Map<String, Object> json, CheckedFunction<XContentParser, T, IOException> reader) {
        try (XContentParser parser = Format.JSON.content().createParser(XContentParserConfiguration.EMPTY.withRegistry(parsers), Format.JSON.write(json))) {
            return reader.apply(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

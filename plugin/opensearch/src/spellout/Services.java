package spellout;

import static spellout.Target.at;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.elasticsearch.client.Client;
import org.opensearch.action.search.SearchRequest;
import org.opensearch.cluster.metadata.IndexNameExpressionResolver;
import org.opensearch.cluster.service.ClusterService;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.xcontent.DeprecationHandler;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.env.Environment;
import org.opensearch.env.NodeEnvironment;
import org.opensearch.index.query.AbstractQueryBuilder;
import org.opensearch.index.query.QueryBuilder;
import org.opensearch.plugins.Plugin;
import org.opensearch.repositories.RepositoriesService;
import org.opensearch.script.ScriptService;
import org.opensearch.search.builder.SearchSourceBuilder;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.watcher.ResourceWatcherService;

/** As for Elasticsearch, whose Services has the comments. Client is imported by its name there, because it moved in 3.0. */
record Services(NamedXContentRegistry parsers, NamedWriteableRegistry writeables, IndexNameExpressionResolver resolver, Path dataFolder) {
    abstract static class Receiver extends Plugin {
        Services services;

        @Override
        public Collection<Object> createComponents(
            Client client, ClusterService cluster, ThreadPool threads, ResourceWatcherService watcher, ScriptService scripts,
            NamedXContentRegistry parsers, Environment environment, NodeEnvironment node, NamedWriteableRegistry writeables,
            IndexNameExpressionResolver resolver, Supplier<RepositoriesService> repositories
        ) {
            services = new Services(parsers, writeables, resolver, node.nodeDataPaths()[0]);
            return List.of();
        }
    }

    QueryBuilder parse(byte[] json) throws IOException {
        try (var parser = Format.JSON.content().createParser(parsers, DeprecationHandler.IGNORE_DEPRECATIONS, json)) {
            return AbstractQueryBuilder.parseInnerQueryBuilder(parser);
        }
    }

    String[] indices(SearchRequest request) {
        return request.indices();
    }

    Set<String> fieldsDefinedBy(SearchSourceBuilder source) {
        return at(source.getDerivedFieldsObject()).keySet();
    }

    /** A shallow copy would lack the search pipeline, whose processors also change the source in place. */
    SearchSourceBuilder copy(SearchSourceBuilder source, Queries queries) throws IOException {
        return queries.cloned(source, SearchSourceBuilder::new);
    }

    void editQuery(SearchSourceBuilder source, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others, List<Runnable> edits) {
        SearchFilter.edit(source.query(), finding, source::query, edits);
    }
}

package spellout;

import static spellout.Format.at;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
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

    QueryBuilder parse(Map<String, Object> query) {
        try (var parser = Format.JSON.content().createParser(parsers, DeprecationHandler.IGNORE_DEPRECATIONS, Format.JSON.write(query))) {
            return AbstractQueryBuilder.parseInnerQueryBuilder(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String[] indices(SearchRequest request) {
        return request.indices();
    }

    Set<String> fieldsDefinedBy(SearchSourceBuilder source) {
        return at(source.getDerivedFieldsObject()).keySet();
    }

    SearchSourceBuilder change(SearchSourceBuilder source, Queries queries) {
        return queries.changeIn(source, Collections.singletonList(source.query()));
    }
}

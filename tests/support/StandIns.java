package standins;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.lucene.analysis.email.UAX29URLEmailTokenizer;
import org.elasticsearch.Build;
import org.elasticsearch.action.admin.indices.create.AutoCreateAction;
import org.elasticsearch.action.admin.indices.create.CreateIndexRequest;
import org.elasticsearch.client.internal.node.NodeClient;
import org.elasticsearch.cluster.node.DiscoveryNodes;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.features.NodeFeature;
import org.elasticsearch.index.analysis.TokenFilterFactory;
import org.elasticsearch.index.analysis.TokenizerFactory;
import org.elasticsearch.indices.analysis.AnalysisModule.AnalysisProvider;
import org.elasticsearch.ingest.AbstractProcessor;
import org.elasticsearch.ingest.DropProcessor;
import org.elasticsearch.ingest.IngestDocument;
import org.elasticsearch.ingest.PipelineProcessor;
import org.elasticsearch.ingest.Processor;
import org.elasticsearch.plugins.ActionPlugin;
import org.elasticsearch.plugins.AnalysisPlugin;
import org.elasticsearch.plugins.IngestPlugin;
import org.elasticsearch.plugins.Plugin;
import org.elasticsearch.plugins.ScriptPlugin;
import org.elasticsearch.rest.BaseRestHandler;
import org.elasticsearch.rest.RestHandler;
import org.elasticsearch.rest.RestRequest;
import org.elasticsearch.rest.RestResponse;
import org.elasticsearch.rest.RestStatus;
import org.elasticsearch.rest.action.RestToXContentListener;
import org.elasticsearch.script.ScriptContext;
import org.elasticsearch.script.ScriptEngine;
import org.elasticsearch.script.UpdateScript;

/**
 * What every released Elasticsearch has and its test build lacks: `GET /`, by which clients learn the
 * version, the analysis names without which the security index cannot be created, processors for a
 * user's own pipelines, one update script, and `PUT /_data_stream`. `pipeline`, `drop` and data streams
 * are the server's real ones, which only need registering.
 */
public final class StandIns extends Plugin implements ActionPlugin, AnalysisPlugin, IngestPlugin, ScriptPlugin {
    @Override
    public Map<String, Processor.Factory> getProcessors(Processor.Parameters parameters) {
        return Map.of(
            "pipeline", new PipelineProcessor.Factory(parameters.ingestService),
            "drop", new DropProcessor.Factory(),
            "append", StandIns::append);
    }

    private static Processor append(
        Map<String, Processor.Factory> factories, String tag, String description, Map<String, Object> options, Object... project
    ) {
        String field = (String) options.remove("field");
        Object value = options.remove("value");
        return new AbstractProcessor(tag, description) {
            @Override
            public String getType() {
                return "append";
            }

            @Override
            public IngestDocument execute(IngestDocument document) {
                document.appendFieldValue(field, value);
                return document;
            }
        };
    }

    @Override
    public Collection<RestHandler> getRestHandlers(RestHandlersServices services, Supplier<DiscoveryNodes> nodes, Predicate<NodeFeature> features) {
        return List.of(new Greeting(), new NewDataStream());
    }

    @Override
    public Map<String, AnalysisProvider<TokenizerFactory>> getTokenizers() {
        return Map.of("uax_url_email", (index, environment, name, settings) -> TokenizerFactory.newFactory(name, UAX29URLEmailTokenizer::new));
    }

    @Override
    public Map<String, AnalysisProvider<TokenFilterFactory>> getTokenFilters() {
        AnalysisProvider<TokenFilterFactory> unchanged = (index, environment, name, settings) -> TokenFilterFactory.IDENTITY_FILTER;
        return Map.of("pattern_capture", unchanged, "unique", unchanged);
    }

    @Override
    public ScriptEngine getScriptEngine(Settings settings, Collection<ScriptContext<?>> contexts) {
        return new OneScript();
    }

    private static final class OneScript implements ScriptEngine {
        private static final String SOURCE = "ctx._source.putAll(params)";

        @Override
        public String getType() {
            return "painless";
        }

        @Override
        public Set<ScriptContext<?>> getSupportedContexts() {
            return Set.of(UpdateScript.CONTEXT);
        }

        @Override
        public <Factory> Factory compile(String name, String source, ScriptContext<Factory> context, Map<String, String> options) {
            if (!source.equals(SOURCE)) {
                throw new IllegalArgumentException("The only script here is " + SOURCE);
            }
            UpdateScript.Factory factory = (params, document) -> new UpdateScript(params, document) {
                @Override
                public void execute() {
                    document.getSource().putAll(params);
                }
            };
            return context.factoryClazz.cast(factory);
        }
    }

    private static final class NewDataStream extends BaseRestHandler {
        @Override
        public String getName() {
            return "new_data_stream";
        }

        @Override
        public List<Route> routes() {
            return List.of(new Route(RestRequest.Method.PUT, "/_data_stream/{name}"));
        }

        @Override
        protected RestChannelConsumer prepareRequest(RestRequest request, NodeClient client) {
            CreateIndexRequest creation = new CreateIndexRequest(request.param("name"));
            return channel -> client.execute(AutoCreateAction.INSTANCE, creation, new RestToXContentListener<>(channel));
        }
    }

    private static final class Greeting extends BaseRestHandler {
        @Override
        public String getName() {
            return "greeting";
        }

        @Override
        public List<Route> routes() {
            return List.of(new Route(RestRequest.Method.GET, "/"), new Route(RestRequest.Method.HEAD, "/"));
        }

        @Override
        protected RestChannelConsumer prepareRequest(RestRequest request, NodeClient client) {
            String greeting = "{\"version\": {\"number\": \"" + Build.current().version() + "\", \"build_flavor\": \"default\"}}";
            return channel -> channel.sendResponse(new RestResponse(RestStatus.OK, "application/json", greeting));
        }
    }
}

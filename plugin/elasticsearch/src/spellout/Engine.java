package spellout;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Future;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.bulk.BulkItemRequest;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.ingest.PutPipelineRequest;
import org.elasticsearch.action.ingest.PutPipelineTransportAction;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.metadata.IndexAbstraction;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.common.bytes.BytesArray;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.ingest.IngestMetadata;
import org.elasticsearch.ingest.IngestService;
import org.elasticsearch.ingest.PipelineConfiguration;
import org.elasticsearch.tasks.TaskInfo;
import org.elasticsearch.xcontent.XContentFactory;
import org.elasticsearch.xcontent.XContentType;

/** What Elasticsearch spells differently from OpenSearch. */
final class Engine {
    private static final String UNFIT = "The spellout plugin does not fit this Elasticsearch; upgrade spellout.";
    private static final TimeValue TIMEOUT = TimeValue.timeValueSeconds(30);
    /** From 9.1 on, indices belong to a project, which has the methods that Metadata had. */
    private static final Method PROJECT = Arrays.stream(Metadata.class.getMethods())
        .filter(method -> method.getName().equals("getProject") && method.getParameterCount() == 0)
        .findAny()
        .orElse(null);
    private static final Class<?> PROJECT_TYPE = PROJECT == null ? Metadata.class : PROJECT.getReturnType();
    private static final Method LOOKUP = method(PROJECT_TYPE, "getIndicesLookup");
    private static final Method INDEX = method(PROJECT_TYPE, "index", String.class);
    private static final Method CUSTOM = method(PROJECT_TYPE, "custom", String.class);
    private static final Method RESOLVE =
        method(IngestService.class, "resolvePipelinesAndUpdateIndexRequest", DocWriteRequest.class, IndexRequest.class, PROJECT_TYPE);

    private Engine() {}

    /** Indices, aliases and data streams by name. */
    @SuppressWarnings("unchecked")
    static SortedMap<String, IndexAbstraction> names(ClusterState state) {
        return (SortedMap<String, IndexAbstraction>) call(LOOKUP, project(state));
    }

    /** By its own name. Null if there is none. */
    static IndexMetadata index(ClusterState state, String name) {
        return (IndexMetadata) call(INDEX, project(state), name);
    }

    /** As they were written. Null if there are none. */
    static IngestMetadata pipelines(ClusterState state) {
        return (IngestMetadata) call(CUSTOM, project(state), IngestMetadata.TYPE);
    }

    static Map<String, Object> definition(PipelineConfiguration pipeline) {
        return pipeline.getConfig();
    }

    /** From 9.0 on, the request takes its timeouts first. */
    static Future<?> putPipeline(Host host, String name, byte[] json) throws ReflectiveOperationException {
        for (var constructor : PutPipelineRequest.class.getConstructors()) {
            Object[] arguments = constructor.getParameterTypes()[0] == String.class
                ? new Object[] {name, new BytesArray(json), XContentType.JSON}
                : new Object[] {TIMEOUT, TIMEOUT, name, new BytesArray(json), XContentType.JSON};
            if (constructor.getParameterCount() == arguments.length) {
                return host.engine().client.execute(PutPipelineTransportAction.TYPE, (PutPipelineRequest) constructor.newInstance(arguments));
            }
        }
        throw new NoSuchMethodException(UNFIT);
    }

    /** Where a write to an index, alias or data stream goes. Null if there is no such index. */
    static IndexMetadata writeIndex(ClusterState state, String name) {
        IndexAbstraction named = names(state).get(name);
        return named == null || named.getWriteIndex() == null ? null : index(state, named.getWriteIndex().getName());
    }

    /** By its first bytes; null if they tell nothing. */
    @SuppressWarnings("deprecation")
    static XContentType typeOf(byte[] bytes) {
        return XContentFactory.xContentType(bytes);
    }

    /** Whether security has refused this item of a bulk. */
    static boolean isRefused(BulkItemRequest item) {
        return item.getPrimaryResponse() != null;
    }

    static String description(TaskInfo task) {
        return task.description();
    }

    /** Gives a write the pipelines that the engine would, unless it has them. */
    static void resolvePipelines(Host host, DocWriteRequest<?> item, IndexRequest write) {
        call(RESOLVE, null, item, write, project(host.state()));
    }

    private static Method method(Class<?> owner, String name, Class<?>... parameters) {
        try {
            return owner.getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(UNFIT, e);
        }
    }

    private static Object project(ClusterState state) {
        return PROJECT == null ? state.metadata() : call(PROJECT, state.metadata());
    }

    private static Object call(Method method, Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
        }
    }
}

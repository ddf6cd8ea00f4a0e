package spellout;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.SortedMap;
import org.elasticsearch.action.DocWriteResponse;
import org.elasticsearch.action.bulk.BulkItemResponse;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.metadata.IndexAbstraction;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.xcontent.XContentFactory;
import org.elasticsearch.xcontent.XContentType;

/** What Elasticsearch spells differently from OpenSearch. */
final class Engine {
    /** From 9.1 on, indices belong to a project, which has the methods that Metadata had. */
    private static final Method PROJECT = Arrays.stream(Metadata.class.getMethods())
        .filter(method -> method.getName().equals("getProject") && method.getParameterCount() == 0)
        .findAny()
        .orElse(null);
    private static final Method LOOKUP = ofProject("getIndicesLookup");
    private static final Method INDEX = ofProject("index", String.class);
    private static final Method CUSTOM = ofProject("custom", String.class);

    private Engine() {}

    /** Indices, aliases and data streams by name. */
    @SuppressWarnings("unchecked")
    static SortedMap<String, IndexAbstraction> names(ClusterState state) {
        return (SortedMap<String, IndexAbstraction>) ask(state, LOOKUP);
    }

    /** By its own name. Null if there is none. */
    static IndexMetadata index(ClusterState state, String name) {
        return (IndexMetadata) ask(state, INDEX, name);
    }

    static Object custom(ClusterState state, String type) {
        return ask(state, CUSTOM, type);
    }

    /** Where a write to an index, alias or data stream goes. Null if there is no such index. */
    static IndexMetadata writeIndex(ClusterState state, String name) {
        IndexAbstraction named = names(state).get(name);
        return named == null || named.getWriteIndex() == null ? null : index(state, named.getWriteIndex().getName());
    }

    /** A stored source has no type beside it, so the engine guesses in the same way. */
    @SuppressWarnings("deprecation")
    static XContentType typeOf(byte[] bytes) {
        return XContentFactory.xContentType(bytes);
    }

    static BulkItemResponse answered(BulkItemResponse item, DocWriteResponse response) {
        return BulkItemResponse.success(item.getItemId(), item.getOpType(), response);
    }

    private static Method ofProject(String name, Class<?>... parameters) {
        try {
            return (PROJECT == null ? Metadata.class : PROJECT.getReturnType()).getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("The spellout plugin does not fit this Elasticsearch; upgrade spellout.", e);
        }
    }

    private static Object ask(ClusterState state, Method method, Object... arguments) {
        try {
            return method.invoke(PROJECT == null ? state.metadata() : PROJECT.invoke(state.metadata()), arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}

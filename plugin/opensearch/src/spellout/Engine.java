package spellout;

import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Future;
import org.opensearch.action.DocWriteRequest;
import org.opensearch.action.bulk.BulkItemRequest;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.action.ingest.PutPipelineRequest;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.metadata.IndexAbstraction;
import org.opensearch.cluster.metadata.IndexMetadata;
import org.opensearch.common.xcontent.XContentType;
import org.opensearch.core.common.bytes.BytesArray;
import org.opensearch.core.xcontent.MediaType;
import org.opensearch.core.xcontent.MediaTypeRegistry;
import org.opensearch.ingest.IngestMetadata;
import org.opensearch.ingest.PipelineConfiguration;
import org.opensearch.tasks.TaskInfo;

/** What OpenSearch spells differently from Elasticsearch, whose Engine has the comments. */
final class Engine {
    private Engine() {}

    static SortedMap<String, IndexAbstraction> names(ClusterState state) {
        return state.metadata().getIndicesLookup();
    }

    static IndexMetadata index(ClusterState state, String name) {
        return state.metadata().index(name);
    }

    static IngestMetadata pipelines(ClusterState state) {
        return state.metadata().custom(IngestMetadata.TYPE);
    }

    static Map<String, Object> definition(PipelineConfiguration pipeline) {
        return pipeline.getConfigAsMap();
    }

    static Future<?> putPipeline(Host host, String name, byte[] json) {
        return host.engine().client.admin().cluster().putPipeline(new PutPipelineRequest(name, new BytesArray(json), XContentType.JSON));
    }

    static IndexMetadata writeIndex(ClusterState state, String name) {
        IndexAbstraction named = names(state).get(name);
        return named == null ? null : named.getWriteIndex();
    }

    static MediaType typeOf(byte[] bytes) {
        return MediaTypeRegistry.mediaTypeFromBytes(bytes, 0, bytes.length);
    }

    /** Its security refuses a shard's items all together, before we see them. */
    static boolean isRefused(BulkItemRequest item) {
        return false;
    }

    static String description(TaskInfo task) {
        return task.getDescription();
    }

    static void resolvePipelines(Host host, DocWriteRequest<?> item, IndexRequest write) {
        host.engine().ingestService.resolvePipelines(item, write, host.state().metadata());
    }
}

package spellout;

import java.util.Map;
import java.util.concurrent.Future;
import org.opensearch.action.ingest.PutPipelineRequest;
import org.opensearch.cluster.ClusterState;
import org.opensearch.common.xcontent.XContentType;
import org.opensearch.core.common.bytes.BytesArray;
import org.opensearch.ingest.IngestMetadata;
import org.opensearch.ingest.PipelineConfiguration;

/** Pipelines as they were written, which each engine reads and stores in its own way. */
final class StoredPipelines {
    private StoredPipelines() {}

    static IngestMetadata in(ClusterState state) {
        return state.metadata().custom(IngestMetadata.TYPE);
    }

    static Map<String, Object> definition(PipelineConfiguration pipeline) {
        return pipeline.getConfigAsMap();
    }

    static Future<?> put(Host host, String name, byte[] json) {
        return host.engine().client.admin().cluster().putPipeline(new PutPipelineRequest(name, new BytesArray(json), XContentType.JSON));
    }
}

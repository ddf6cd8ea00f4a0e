package spellout;

import java.util.Map;
import java.util.concurrent.Future;
import org.elasticsearch.action.ingest.PutPipelineRequest;
import org.elasticsearch.action.ingest.PutPipelineTransportAction;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.common.bytes.BytesArray;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.ingest.IngestMetadata;
import org.elasticsearch.ingest.PipelineConfiguration;
import org.elasticsearch.xcontent.XContentType;

/** Pipelines as they were written, which each engine reads and stores in its own way. */
final class StoredPipelines {
    private static final TimeValue TIMEOUT = TimeValue.timeValueSeconds(30);

    private StoredPipelines() {}

    /** Null if there are none. */
    static IngestMetadata in(ClusterState state) {
        return (IngestMetadata) Engine.custom(state, IngestMetadata.TYPE);
    }

    static Map<String, Object> definition(PipelineConfiguration pipeline) {
        return pipeline.getConfig();
    }

    /** From 9.0 on, the request takes its timeouts first. */
    static Future<?> put(Host host, String name, byte[] json) throws ReflectiveOperationException {
        for (var constructor : PutPipelineRequest.class.getConstructors()) {
            Object[] arguments = constructor.getParameterTypes()[0] == String.class
                ? new Object[] {name, new BytesArray(json), XContentType.JSON}
                : new Object[] {TIMEOUT, TIMEOUT, name, new BytesArray(json), XContentType.JSON};
            if (constructor.getParameterCount() == arguments.length) {
                return host.engine().client.execute(PutPipelineTransportAction.TYPE, (PutPipelineRequest) constructor.newInstance(arguments));
            }
        }
        throw new NoSuchMethodException("The spellout plugin does not fit this Elasticsearch; upgrade spellout.");
    }
}

package spellout;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.DocWriteResponse.Result;
import org.elasticsearch.action.bulk.BulkItemRequest;
import org.elasticsearch.action.bulk.BulkItemResponse;
import org.elasticsearch.action.bulk.BulkShardRequest;
import org.elasticsearch.action.bulk.BulkShardResponse;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.update.UpdateRequest;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.index.Index;
import org.elasticsearch.ingest.Processor;

/** The filter's second half: one shard's part of a bulk, after the pipelines and on the node that ran them. */
record ShardFilter(Processor.Parameters engine, Host host, WriteFilter writes, Dispatcher dispatcher) {
    /** Returns the listener to go on with. */
    ActionListener<BulkShardResponse> apply(BulkShardRequest request, ActionListener<BulkShardResponse> listener) {
        Index index = request.shardId().getIndex();
        Coverage coverage = coverage(index);
        if (coverage == null) {
            refuseStrayRewrites(request, metadata(index));
            return listener;
        }
        Map<Integer, UpdateRequest> watched = new HashMap<>();
        for (BulkItemRequest item : request.items()) {
            if (item.request() instanceof IndexRequest write) {
                writes.afterPipelines(new IndexWrite(write), coverage);
            } else if (item.request() instanceof UpdateRequest update && writes.afterPipelines(new BulkUpdate(update), coverage)) {
                watched.put(item.id(), update);
            }
        }
        Shard shard = new UpdatedShard(engine, request.getRefreshPolicy(), () -> coverage(index));
        return watched.isEmpty() ? listener : ActionListener.wrap(response -> {
            BulkItemResponse[] items = response.getResponses();
            new Repair(shard, dispatcher, host).run(changed(items, watched), successors -> {
                Arrays.setAll(items, i -> UpdatedShard.amended(items[i], watched.get(items[i].getItemId()), successors));
                listener.onResponse(response);
            });
        }, listener::onFailure);
    }

    private static void refuseStrayRewrites(BulkShardRequest request, IndexMetadata metadata) {
        List<BulkItemRequest> rewrites = Arrays.stream(request.items())
            .filter(item -> item.request() instanceof IndexRequest write && new IndexWrite(write).keepsVersion())
            .toList();
        if (!rewrites.isEmpty() && metadata != null && (metadata.mapping() == null || !KeepVersion.isAllowedBy(metadata.mapping().sourceAsMap()))) {
            // Not every version can abort an item, but each refuses a condition that no document meets.
            rewrites.forEach(item -> ((IndexRequest) item.request()).setIfPrimaryTerm(Long.MAX_VALUE));
        }
    }

    private static List<Shard.Address> changed(BulkItemResponse[] items, Map<Integer, UpdateRequest> watched) {
        return Arrays.stream(items)
            .filter(item -> !item.isFailed() && watched.containsKey(item.getItemId()))
            .filter(item -> item.getResponse().getResult() == Result.UPDATED
                || item.getResponse().getResult() == Result.CREATED && watched.get(item.getItemId()).scriptedUpsert())
            .map(item -> watched.get(item.getItemId()))
            .map(update -> new Shard.Address(update.index(), update.id(), update.routing()))
            .distinct()
            .toList();
    }

    private Coverage coverage(Index index) {
        return host.coverage(metadata(index));
    }

    private IndexMetadata metadata(Index index) {
        return Engine.index(host.state(), index.getName());
    }
}

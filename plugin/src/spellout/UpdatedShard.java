package spellout;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.DocWriteResponse;
import org.elasticsearch.action.bulk.BulkItemResponse;
import org.elasticsearch.action.bulk.BulkRequest;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.support.WriteRequest.RefreshPolicy;
import org.elasticsearch.action.update.UpdateRequest;
import org.elasticsearch.action.update.UpdateResponse;
import org.elasticsearch.common.bytes.BytesArray;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.common.xcontent.support.XContentMapValues;
import org.elasticsearch.index.get.GetResult;
import org.elasticsearch.ingest.Processor;

/** @param refresh that of the bulk, whose writer expects to find what it wrote */
record UpdatedShard(Processor.Parameters engine, RefreshPolicy refresh, Supplier<Coverage> currentCoverage) implements Shard {
    /** The primary retries these by itself, as fast as any other writer. */
    private static final int MERGE_RETRIES = 100;

    @Override
    public Coverage coverage() {
        return currentCoverage.get();
    }

    @Override
    public CompletableFuture<List<Reply>> read(List<Address> addresses) {
        BulkRequest bulk = new BulkRequest();
        for (Address address : addresses) {
            bulk.add(new UpdateRequest(address.index(), address.id()).routing(address.routing()).doc(Map.of()).fetchSource(true));
        }
        return send(bulk);
    }

    @Override
    public CompletableFuture<List<Reply>> rewrite(List<Rewrite> rewrites) {
        BulkRequest bulk = new BulkRequest().setRefreshPolicy(refresh);
        for (Rewrite rewrite : rewrites) {
            bulk.add(new IndexRequest(rewrite.address().index())
                .id(rewrite.address().id())
                .routing(rewrite.address().routing())
                .source(rewrite.bytes(), Engine.typeOf(rewrite.bytes()))
                .setIfSeqNo(rewrite.of().seqNo())
                .setIfPrimaryTerm(rewrite.of().primaryTerm())
                .setPipeline(KeepVersion.pipeline(rewrite.of().version())));
        }
        return send(bulk);
    }

    @Override
    public CompletableFuture<Void> merge(Map<Address, Map<String, Object>> objects) {
        BulkRequest bulk = new BulkRequest().setRefreshPolicy(refresh);
        objects.forEach((address, object) -> bulk.add(new UpdateRequest(address.index(), address.id())
            .routing(address.routing())
            .doc(Map.<String, Object>of(Protocol.FIELD, object))
            .retryOnConflict(MERGE_RETRIES)));
        return send(bulk).thenApply(replies -> null);
    }

    /** Gives a response the revision that took its place, so that the writer's next `if_seq_no` holds. */
    static BulkItemResponse amended(BulkItemResponse item, UpdateRequest request, Map<Revision, Repair.Successor> successors) {
        if (!(item.getResponse() instanceof UpdateResponse old) || !successors.containsKey(revision(old))) {
            return item;
        }
        Repair.Successor successor = successors.get(revision(old));
        Revision now = successor.revision();
        var update = new UpdateResponse(old.getShardInfo(), old.getShardId(), now.id(), now.seqNo(), now.primaryTerm(), now.version(), old.getResult());
        update.setForcedRefresh(old.forcedRefresh());
        if (old.getGetResult() != null) {
            BytesReference source = withOwn(old.getGetResult().internalSourceRef(), successor.object(), request);
            update.setGetResult(new GetResult(old.getIndex(), now.id(), now.seqNo(), now.primaryTerm(), now.version(), true, source, Map.of(), Map.of()));
        }
        return Engine.answered(item, update);
    }

    /** With as much of the object as the request's `_source` asks for. Never throws, since the writer is waiting. */
    private static BytesReference withOwn(BytesReference source, Object object, UpdateRequest request) {
        try {
            byte[] bytes = BytesReference.toBytes(source);
            var wanted = request.fetchSource();
            Map<String, Object> ours = object == null ? Map.of() : Map.of(Protocol.FIELD, object);
            Object shown = XContentMapValues.filter(ours, wanted.includes(), wanted.excludes()).get(Protocol.FIELD);
            return new BytesArray(Source.of(bytes, new Format(Engine.typeOf(bytes).xContent())).withOwn(shown));
        } catch (IOException | RuntimeException unreadable) {
            return source;
        }
    }

    private CompletableFuture<List<Reply>> send(BulkRequest bulk) {
        CompletableFuture<List<Reply>> replies = new CompletableFuture<>();
        int size = bulk.numberOfActions();
        engine.client.bulk(bulk, ActionListener.wrap(
            response -> replies.complete(Arrays.stream(response.getItems()).map(UpdatedShard::reply).toList()),
            failure -> replies.complete(Collections.nCopies(size, failed(failure)))));
        return replies;
    }

    private static Reply reply(BulkItemResponse item) {
        if (item.isFailed()) {
            return failed(item.getFailure().getCause());
        }
        if (item.getResponse() instanceof UpdateResponse read && read.getGetResult() != null) {
            byte[] bytes = BytesReference.toBytes(read.getGetResult().internalSourceRef());
            return new Found(revision(read), bytes, new Format(Engine.typeOf(bytes).xContent()));
        }
        return new Written(revision(item.getResponse()));
    }

    private static Reply failed(Exception failure) {
        Throwable cause = ExceptionsHelper.unwrapCause(failure);
        return new Failed(ExceptionsHelper.status(cause).getStatus(), cause);
    }

    private static Revision revision(DocWriteResponse response) {
        return new Revision(response.getId(), response.getSeqNo(), response.getPrimaryTerm(), response.getVersion());
    }
}

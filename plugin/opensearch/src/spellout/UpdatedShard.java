package spellout;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.opensearch.ExceptionsHelper;
import org.opensearch.action.DocWriteResponse;
import org.opensearch.action.bulk.BulkItemResponse;
import org.opensearch.action.bulk.BulkRequest;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.action.support.WriteRequest.RefreshPolicy;
import org.opensearch.action.update.UpdateRequest;
import org.opensearch.action.update.UpdateResponse;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.common.bytes.BytesReference;
import org.opensearch.index.get.GetResult;
import org.opensearch.ingest.Processor;

/** @param refresh that of the bulk, whose writer expects to find what it wrote */
record UpdatedShard(Processor.Parameters engine, RefreshPolicy refresh, BooleanSupplier indexExists) implements Shard {
    @Override
    public boolean exists() {
        return indexExists.getAsBoolean();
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
                .source(rewrite.bytes(), ((ContentFormat) rewrite.format()).type())
                .setIfSeqNo(rewrite.of().seqNo())
                .setIfPrimaryTerm(rewrite.of().primaryTerm())
                .setPipeline(KeepVersion.pipeline(rewrite.of().version())));
        }
        return send(bulk);
    }

    /** Gives a response the revision that took its place, so that the writer's next `if_seq_no` holds. */
    static BulkItemResponse amended(BulkItemResponse item, Map<Revision, Revision> successors) {
        if (!(item.getResponse() instanceof UpdateResponse old) || !successors.containsKey(revision(old))) {
            return item;
        }
        Revision now = successors.get(revision(old));
        var update = new UpdateResponse(old.getShardInfo(), old.getShardId(), now.id(), now.seqNo(), now.primaryTerm(), now.version(), old.getResult());
        update.setForcedRefresh(old.forcedRefresh());
        if (old.getGetResult() != null) {
            BytesReference source = old.getGetResult().internalSourceRef();
            update.setGetResult(new GetResult(old.getIndex(), now.id(), now.seqNo(), now.primaryTerm(), now.version(), true, source, Map.of(), Map.of()));
        }
        return new BulkItemResponse(item.getItemId(), item.getOpType(), update);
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
        if (item.getResponse() instanceof UpdateResponse read) {
            byte[] bytes = BytesReference.toBytes(read.getGetResult().internalSourceRef());
            return new Found(revision(read), bytes, ContentFormat.of(bytes));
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

package spellout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.DocWriteRequest;
import org.elasticsearch.action.DocWriteResponse;
import org.elasticsearch.action.bulk.BulkItemResponse;
import org.elasticsearch.action.bulk.BulkRequest;
import org.elasticsearch.action.bulk.BulkResponse;
import org.elasticsearch.action.update.UpdateRequest;
import org.elasticsearch.action.update.UpdateResponse;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.index.IndexNotFoundException;

/**
 * The documents of one index, reached with the rights of one writer.
 *
 * @param writer runs tasks on the engine's threads, with that writer's request headers
 */
record StoredDocuments(Host host, String index, Executor writer) {
    static final int NOT_FOUND = 404;
    /** Sizes are known only after a read, so each read is sized by the one before. */
    private static final int FIRST_READ = 8;
    private static final int LARGEST_READ = 250;
    private static final int READ_BYTES = 4 << 20;
    /** How long a read waits for a missing primary. The write that follows it has the writer's own timeout. */
    private static final TimeValue PATIENCE = TimeValue.timeValueSeconds(1);

    /** @param name the index or alias as the writer gave it, which may be the only name that it has rights on */
    record Address(String name, String id, String routing) {
        static Address of(DocWriteRequest<?> request) {
            return new Address(request.index(), request.id(), request.routing());
        }
    }

    /** Has either a response or a failure. */
    record Reply(DocWriteResponse response, Throwable failure) {
        int status() {
            return (failure == null ? response.status() : ExceptionsHelper.status(failure)).getStatus();
        }

        Source source() {
            return Source.of(BytesReference.toBytes(bytes()));
        }

        private BytesReference bytes() {
            return ((UpdateResponse) response).getGetResult().internalSourceRef();
        }
    }

    /** To be made on a thread that has the writer's request headers. */
    StoredDocuments(Host host, String index) {
        this(host, index, host.asCaller());
    }

    /** Null once the index is deleted. */
    IndexMetadata metadata() {
        return Engine.index(host.state(), index);
    }

    /** The writer's name for the index, unless that has come to mean another. */
    String nameFor(Address address) {
        IndexMetadata named = Engine.writeIndex(host.state(), address.name());
        return named != null && named.getIndex().getName().equals(index) ? address.name() : index;
    }

    /**
     * Hands the documents over a few megabytes at a time. They are read by updates that change nothing.
     * Unlike a get, those need no right but to write, ask the primary, and leave no vectors out.
     *
     * @param addresses all different
     * @param paths the parts of each source that are wanted, or none for all of it
     */
    CompletableFuture<Void> read(List<Address> addresses, List<String> paths, Function<Map<Address, Reply>, CompletableFuture<Void>> reader) {
        return read(addresses, FIRST_READ, paths.toArray(String[]::new), reader);
    }

    /** One reply for each request. */
    CompletableFuture<List<Reply>> send(BulkRequest bulk) {
        CompletableFuture<List<Reply>> replies = new CompletableFuture<>();
        int size = bulk.numberOfActions();
        ActionListener<BulkResponse> listener = ActionListener.wrap(
            response -> replies.complete(Arrays.stream(response.getItems()).map(StoredDocuments::reply).toList()),
            failure -> replies.complete(Collections.nCopies(size, new Reply(null, ExceptionsHelper.unwrapCause(failure)))));
        if (metadata() == null) {
            // The bulk would create it again.
            listener.onFailure(new IndexNotFoundException(index));
        } else {
            host.engine().client.bulk(bulk, listener);
        }
        return replies;
    }

    private CompletableFuture<Void> read(
        List<Address> addresses, int count, String[] paths, Function<Map<Address, Reply>, CompletableFuture<Void>> reader
    ) {
        if (addresses.isEmpty()) {
            return completedFuture(null);
        }
        List<Address> first = addresses.subList(0, Math.min(count, addresses.size()));
        BulkRequest bulk = new BulkRequest().timeout(PATIENCE);
        first.forEach(each -> bulk.add(new UpdateRequest(nameFor(each), each.id()).routing(each.routing()).doc(Map.of()).fetchSource(paths, null)));
        return send(bulk).thenComposeAsync(replies -> {
            Map<Address, Reply> found = new LinkedHashMap<>();
            first.forEach(address -> found.put(address, replies.get(found.size())));
            int largest = replies.stream().filter(reply -> reply.failure() == null).mapToInt(reply -> reply.bytes().length()).max().orElse(0);
            int next = Math.min(Math.min(count * 4, LARGEST_READ), READ_BYTES / (largest + 1) + 1);
            List<Address> rest = addresses.subList(first.size(), addresses.size());
            return reader.apply(found).thenComposeAsync(nothing -> read(rest, next, paths, reader), writer);
        }, writer);
    }

    private static Reply reply(BulkItemResponse item) {
        return item.isFailed() ? new Reply(null, ExceptionsHelper.unwrapCause(item.getFailure().getCause())) : new Reply(item.getResponse(), null);
    }
}

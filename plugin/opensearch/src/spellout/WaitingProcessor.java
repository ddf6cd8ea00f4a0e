package spellout;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.action.ActionListener;
import org.opensearch.ingest.AbstractProcessor;
import org.opensearch.ingest.IngestDocument;
import org.opensearch.ingest.IngestDocumentWrapper;
import org.opensearch.ingest.IngestService;

/** A processor that holds no thread while it waits. OpenSearch hands over a whole bulk at once, and single writes one by one. */
abstract class WaitingProcessor extends AbstractProcessor {
    private static final String BULK_LISTENER = "spellout.bulk_listener";

    private final ThreadContext context;

    WaitingProcessor(String tag, String description, Host host) {
        super(tag, description);
        context = host.engine().threadContext;
    }

    /** Leaves the bulk's listener where {@link #batchExecute} finds it. */
    static <Response> void startBulk(Host host, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed) {
        ActionListener<Response> once = ActionListener.notifyOnce(listener);
        try (var outer = host.engine().threadContext.newStoredContext(true, List.of(BULK_LISTENER))) {
            host.engine().threadContext.putTransient(BULK_LISTENER, once);
            proceed.accept(once);
        }
    }

    abstract void process(List<Map<String, Object>> sources, Runnable then, Consumer<RuntimeException> ifThrown);

    @Override
    public void batchExecute(List<IngestDocumentWrapper> batch, Consumer<List<IngestDocumentWrapper>> handler) {
        List<Map<String, Object>> sources = new ArrayList<>();
        for (IngestDocumentWrapper item : batch) {
            Exception fault = faultOf(item.getIngestDocument());
            if (fault == null) {
                sources.add(item.getIngestDocument().getSourceAndMetadata());
            } else {
                item.update(item.getIngestDocument(), fault);
            }
        }
        ActionListener<?> bulk = context.getTransient(BULK_LISTENER);
        // If a later processor spoils a document, the whole bulk fails: a batch cannot be handed back twice.
        process(sources, () -> handler.accept(batch), thrown -> bulk.onFailure(thrown));
    }

    @Override
    public void execute(IngestDocument document, BiConsumer<IngestDocument, Exception> handler) {
        Exception fault = faultOf(document);
        if (fault != null) {
            handler.accept(null, fault);
            return;
        }
        process(List.of(document.getSourceAndMetadata()), () -> handler.accept(document, null), thrown -> handler.accept(null, thrown));
    }

    @Override
    public IngestDocument execute(IngestDocument document) {
        throw new UnsupportedOperationException("The engine calls only the asynchronous methods.");
    }

    /**
     * After the pipeline, the engine turns a document back into a request, and catches what that throws
     * only on its own thread. So it is tried beforehand, without the text, which is long and cannot fail.
     */
    private static Exception faultOf(IngestDocument document) {
        Map<String, Object> sample = new HashMap<>(document.getSourceAndMetadata());
        sample.entrySet().removeIf(member -> member.getValue() instanceof String && !member.getKey().startsWith("_"));
        // A simulated document has no version.
        sample.putIfAbsent(IngestDocument.Metadata.VERSION.getFieldName(), 0);
        try {
            IngestService.updateIndexRequestWithIngestDocument(new IndexRequest().source(Map.of()), new IngestDocument(sample, Map.of()));
            return null;
        } catch (RuntimeException e) {
            return new IllegalArgumentException("The document has metadata or a value that cannot be stored; remove it.", e);
        }
    }
}

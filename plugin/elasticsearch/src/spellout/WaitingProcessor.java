package spellout;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.common.util.CollectionUtils;
import org.elasticsearch.ingest.AbstractProcessor;
import org.elasticsearch.ingest.IngestDocument;

/** A processor that holds no thread while it waits. Elasticsearch hands over one document at a time, so a bulk gathers in our queue. */
abstract class WaitingProcessor extends AbstractProcessor {
    WaitingProcessor(String tag, String description, Host host) {
        super(tag, description);
    }

    /** Only OpenSearch's has anything to add. */
    static <Response> void startBulk(Host host, ActionListener<Response> listener, Consumer<ActionListener<Response>> proceed) {
        proceed.accept(listener);
    }

    abstract void process(List<Map<String, Object>> sources, Runnable then, Consumer<RuntimeException> ifThrown);

    @Override
    public boolean isAsync() {
        return true;
    }

    @Override
    public void execute(IngestDocument document, BiConsumer<IngestDocument, Exception> handler) {
        if (document.doNoSelfReferencesCheck()) {
            // A script has run. The engine checks only after the pipeline, and we would read such a value for ever.
            CollectionUtils.ensureNoSelfReferences(document.getSource(), null);
        }
        process(List.of(document.getSource()), () -> handler.accept(document, null), thrown -> handler.accept(null, thrown));
    }
}

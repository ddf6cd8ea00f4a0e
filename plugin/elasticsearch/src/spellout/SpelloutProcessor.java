package spellout;

import java.util.List;
import java.util.function.BiConsumer;
import org.elasticsearch.common.util.CollectionUtils;
import org.elasticsearch.ingest.AbstractProcessor;
import org.elasticsearch.ingest.IngestDocument;

/** Elasticsearch hands over one document at a time without waiting, so a bulk gathers in the queue. */
final class SpelloutProcessor extends AbstractProcessor {
    static final String TYPE = "spellout";

    private final TextFields fields;
    private final Dispatcher dispatcher;

    SpelloutProcessor(String tag, String description, TextFields fields, Dispatcher dispatcher, Host host) {
        super(tag, description);
        this.fields = fields;
        this.dispatcher = dispatcher;
    }

    TextFields fields() {
        return fields;
    }

    @Override
    public String getType() {
        return TYPE;
    }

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
        dispatcher.annotate(fields, List.of(document.getSource()), () -> {
            try {
                handler.accept(document, null);
            } catch (RuntimeException e) {
                // What the engine does when the same is thrown on its own thread.
                handler.accept(null, e);
            }
        });
    }
}

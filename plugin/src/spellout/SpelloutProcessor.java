package spellout;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.elasticsearch.common.util.CollectionUtils;
import org.elasticsearch.ingest.AbstractProcessor;
import org.elasticsearch.ingest.IngestDocument;

/**
 * Says which fields of an index are annotated, and shows the result in a simulated write. Real writes
 * are annotated by the {@link WriteFilter}, which also sees updates and need not write a source anew.
 */
final class SpelloutProcessor extends AbstractProcessor {
    static final String TYPE = "spellout";
    /** The thread context of a simulation has this transient header. */
    static final String SIMULATING = "spellout.simulating";

    private final TextFields fields;
    private final Dispatcher dispatcher;
    private final Host host;

    SpelloutProcessor(String tag, String description, TextFields fields, Dispatcher dispatcher, Host host) {
        super(tag, description);
        this.fields = fields;
        this.dispatcher = dispatcher;
        this.host = host;
    }

    TextFields fields() {
        return fields;
    }

    @Override
    public String getType() {
        return TYPE;
    }

    /** Only Elasticsearch asks. */
    public boolean isAsync() {
        return true;
    }

    @Override
    public void execute(IngestDocument document, BiConsumer<IngestDocument, Exception> handler) {
        Map<String, Object> source = document.getSourceAndMetadata();
        if (host.engine().threadContext.getTransient(SIMULATING) == null || OwnObject.isForeign(source.get(Protocol.FIELD))) {
            handler.accept(document, null);
            return;
        }
        try {
            // A script can make a list that holds itself, which we would read for ever.
            CollectionUtils.ensureNoSelfReferences(source, TYPE);
        } catch (IllegalArgumentException endless) {
            handler.accept(null, endless);
            return;
        }
        Job job = new Job(fields.read(source), source.get(Protocol.FIELD), object -> {
            source.keySet().stream().filter(OwnObject::isKey).toList().forEach(source::remove);
            source.putAll(OwnObject.asMembers(object));
        });
        dispatcher.annotate(List.of(job), false).thenRunAsync(() -> handler.accept(document, null), host.asCaller());
    }

    @Override
    public IngestDocument execute(IngestDocument document) {
        throw new UnsupportedOperationException("The engine calls only the asynchronous method.");
    }
}

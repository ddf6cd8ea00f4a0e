package spellout;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * In the pipeline that `setup` makes, it only says which fields are annotated: the {@link WriteFilter} does
 * the work, and need not write a source anew. It runs in simulations, and in pipelines that users write.
 */
final class SpelloutProcessor extends WaitingProcessor {
    static final String TYPE = "spellout";

    private final TextFields fields;
    private final Dispatcher dispatcher;
    private final Host host;

    SpelloutProcessor(String tag, String description, TextFields fields, Dispatcher dispatcher, Host host) {
        super(tag, description, host);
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

    @Override
    void process(List<Map<String, Object>> sources, Runnable then, Consumer<RuntimeException> ifThrown) {
        List<Job> jobs = sources.stream().filter(source -> !OwnObject.isForeign(source.get(Protocol.FIELD))).map(this::jobFor).toList();
        dispatcher.annotate(jobs, false).thenRunAsync(() -> {
            try {
                then.run();
            } catch (RuntimeException e) {
                // The engine catches what its handlers throw only on its own thread.
                ifThrown.accept(e);
            }
        }, host.asCaller());
    }

    private Job jobFor(Map<String, Object> source) {
        return new Job(fields.read(source), source.get(Protocol.FIELD), object -> {
            source.keySet().stream().filter(OwnObject::isKey).toList().forEach(source::remove);
            source.putAll(OwnObject.asMembers(object));
        });
    }
}

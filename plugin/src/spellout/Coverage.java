package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.elasticsearch.ingest.IngestService;
import org.elasticsearch.ingest.Pipeline;

/**
 * What an index's final pipeline says of us.
 *
 * @param record setup's, as in spellout/setup/record.py; empty in a pipeline that was written by hand
 * @param substitute the final pipeline that the index would have without us; null if ours has been edited to do more
 */
record Coverage(TextFields fields, boolean paused, Map<String, Object> record, String substitute) {
    /** Followed by the record, as in spellout/setup/pipelines.py. */
    static final String DESCRIPTION = "Managed by `spellout setup`; do not edit. ";
    /** The engine makes a new Pipeline whenever one changes. */
    private static final Map<Pipeline, Optional<Coverage>> KNOWN = Collections.synchronizedMap(new WeakHashMap<>());

    /** Null if there is no pipeline, or it has nothing to do with us. */
    static Coverage of(Pipeline pipeline) {
        return pipeline == null ? null : KNOWN.computeIfAbsent(pipeline, Coverage::read).orElse(null);
    }

    /** Whether `setup --expand` asked for the search filter. */
    boolean expands() {
        return Boolean.TRUE.equals(record.get("expand"));
    }

    private static Optional<Coverage> read(Pipeline pipeline) {
        Map<String, Object> record = recordIn(pipeline.getDescription());
        List<TextFields> ours = pipeline.flattenAllProcessors().stream()
            .flatMap(each -> each instanceof SpelloutProcessor processor ? Stream.of(processor.fields()) : Stream.empty())
            .toList();
        TextFields fields = ours.isEmpty() ? TextFields.inRecord(record) : ours.get(0);
        String previous = record.get("previous_pipeline") instanceof String name ? name : IngestService.NOOP_PIPELINE_NAME;
        int calls = previous.equals(IngestService.NOOP_PIPELINE_NAME) ? 0 : 1;
        String substitute = pipeline.flattenAllProcessors().size() == calls + ours.size() ? previous : null;
        return fields == null ? Optional.empty() : Optional.of(new Coverage(fields, ours.isEmpty(), record, substitute));
    }

    private static Map<String, Object> recordIn(String description) {
        try {
            boolean isOurs = description != null && description.startsWith(DESCRIPTION);
            return isOurs ? Format.JSON.read(description.substring(DESCRIPTION.length()).getBytes(UTF_8)) : Map.of();
        } catch (RuntimeException editedByHand) {
            return Map.of();
        }
    }
}

package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.elasticsearch.ingest.Pipeline;

/**
 * What an index's final pipeline says of us.
 *
 * @param record setup's, as in spellout/setup/record.py; empty in a pipeline that was written by hand
 */
record Coverage(TextFields fields, boolean paused, Map<String, Object> record) {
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

    /** Whether a partial document with these members can change the text, or our object. */
    boolean isTouchedBy(Set<String> names) {
        return names.stream().anyMatch(OwnObject::isKey) || fields.paths().stream().anyMatch(path -> reaches(names, path));
    }

    private static boolean reaches(Set<String> names, String path) {
        return names.stream().anyMatch(name -> path.equals(name) || path.startsWith(name + "."));
    }

    private static Optional<Coverage> read(Pipeline pipeline) {
        Map<String, Object> record = recordIn(pipeline.getDescription());
        for (Object processor : pipeline.flattenAllProcessors()) {
            if (processor instanceof SpelloutProcessor ours) {
                return Optional.of(new Coverage(ours.fields(), false, record));
            }
        }
        return Optional.ofNullable(TextFields.inRecord(record)).map(fields -> new Coverage(fields, true, record));
    }

    private static Map<String, Object> recordIn(String description) {
        try {
            boolean isOurs = description != null && description.startsWith(DESCRIPTION);
            return isOurs ? Format.JSON.read(description.substring(DESCRIPTION.length()).getBytes(UTF_8)) : Map.of();
        } catch (IOException | RuntimeException editedByHand) {
            return Map.of();
        }
    }
}

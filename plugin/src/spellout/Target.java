package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static spellout.Format.at;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.common.regex.Regex;
import org.elasticsearch.common.settings.Settings;

/** What `setup` was run on, and what a new index of it gets. As in spellout/setup/targets.py, refusals.py and mapping.py. */
record Target(String name, List<String> names, List<String> checked, String pipeline, Map<String, Object> record, Map<String, Object> mapping) {
    static final String PREFIX = "spellout@target@";
    private static final String DESCRIPTION = "Tells which new indices `spellout setup` covers; do not edit. ";
    private static final Set<String> MODES = Set.of("standard", "logsdb", "lookup", "vectordb_document");
    /** An earlier release mapped these too. */
    private static final Set<String> FORMER_FIELDS = Set.of("implied", "expansions");

    /** Null if the description is not of a standing target that has the plugin. */
    @SuppressWarnings("unchecked")
    static Target in(Object description) {
        try {
            var stored = Format.JSON.read(((String) description).substring(DESCRIPTION.length()).getBytes(UTF_8));
            return !stored.get("format").equals(1) || stored.get("pipeline") == null ? null : new Target(
                (String) Objects.requireNonNull(stored.get("name")), List.of(((List<String>) stored.get("names")).toArray(String[]::new)),
                (List<String>) stored.get("checked"), (String) stored.get("pipeline"), at(stored, "record"), at(stored, "mapping"));
        } catch (RuntimeException endedOrEdited) {
            return null;
        }
    }

    /** @param stream the data stream that the index backs, or null */
    boolean reaches(IndexMetadata index, String stream) {
        boolean isHidden = IndexMetadata.INDEX_HIDDEN_SETTING.get(index.getSettings());
        boolean reached = false;
        for (String each : names) {
            boolean excludes = each.startsWith("-");
            String pattern = excludes ? each.substring(1) : each;
            // As in a request, a wildcard passes over what is hidden, or begins with a dot.
            boolean passesOver = !excludes && pattern.contains("*") && !pattern.startsWith(".");
            if (Stream.concat(namesOf(index), Stream.ofNullable(stream)).anyMatch(name -> Regex.simpleMatch(pattern, name)
                && !(passesOver && (name.startsWith(".") || isHidden && stream == null)))) {
                reached = !excludes;
            }
        }
        return reached && !index.isSystem() && !index.getIndex().getName().startsWith(".fs-");
    }

    /** Whether `setup` would refuse the index by its settings and mapping. `spellout status` says why. */
    boolean refuses(IndexMetadata index) {
        Map<String, Object> mappings = Mappings.of(index).json;
        Settings settings = index.getSettings();
        Map<String, Object> source = at(mappings, "_source");
        return !MODES.contains(settings.get("index.mode", "standard"))
            || Stream.of("disable_sequence_numbers", "append_only.enabled", "derived_source.enabled")
                .anyMatch(name -> is(settings.get("index." + name), "true"))
            || !is(settings.get("index.ingestion_source.type", "none"), "none")
            || Stream.of(mappings.get("subobjects"), mappings.get("enabled"), source.get("enabled")).anyMatch(value -> is(value, "false"))
            || is(source.get("mode"), "disabled") || is(settings.get("index.mapping.source.mode"), "disabled")
            || Stream.of(source.get("includes"), source.get("excludes")).anyMatch(paths -> paths instanceof List<?> some && !some.isEmpty())
            || at(mappings, "runtime").keySet().stream().anyMatch(name -> (name + ".").startsWith(Protocol.FIELD + "."))
            || !canBeOurs(at(mappings, "properties", Protocol.FIELD))
            || checked != null && !namesOf(index).allMatch(name -> Regex.simpleMatch(checked.toArray(String[]::new), name));
    }

    /** Our object, with its text analysed as the index's last text field is. What is mapped already stays. */
    Map<String, Object> fittedTo(Map<String, Object> mappings) {
        Map<String, Object> text = Map.of();
        for (Object path : (List<?>) record.get("fields")) {
            Map<String, Object> field = mappings;
            for (String step : path.toString().split("\\.")) {
                field = at(field, "properties", step);
            }
            text = "text".equals(field.get("type")) ? field : text;
        }
        return fitted(mapping, at(mappings, "properties", Protocol.FIELD), text);
    }

    private static Map<String, Object> fitted(Map<String, Object> ours, Map<String, Object> theirs, Map<String, Object> text) {
        Map<String, Object> field = new HashMap<>(theirs.containsKey("type") ? theirs : ours);
        if (theirs.isEmpty() && "text".equals(ours.get("type"))) {
            List.of("analyzer", "search_analyzer").forEach(key -> field.compute(key, (same, old) -> text.get(key)));
        }
        for (String key : List.of("properties", "fields")) {
            Map<String, Object> inner = new HashMap<>(at(theirs, key));
            at(ours, key).keySet().forEach(name -> inner.put(name, fitted(at(ours, key, name), at(theirs, key, name), text)));
            field.compute(key, (same, old) -> inner.isEmpty() ? null : inner);
        }
        return field;
    }

    private boolean canBeOurs(Map<String, Object> theirs) {
        Map<String, Object> fields = at(theirs, "properties");
        return typeOf(theirs).equals("object") && !is(theirs.get("enabled"), "false") && fields.keySet().stream().allMatch(
            name -> at(mapping, "properties").containsKey(name)
                ? typeOf(at(fields, name)).equals(typeOf(at(mapping, "properties", name)))
                : FORMER_FIELDS.contains(name) && fields.containsKey("digest"));
    }

    static boolean is(Object value, String word) {
        return word.equalsIgnoreCase(String.valueOf(value));
    }

    private static Object typeOf(Map<String, Object> field) {
        return field.getOrDefault("type", "object");
    }

    static Stream<String> namesOf(IndexMetadata index) {
        return Stream.concat(Stream.of(index.getIndex().getName()), index.getAliases().keySet().stream());
    }
}
